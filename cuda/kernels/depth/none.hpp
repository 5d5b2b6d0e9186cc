#pragma once

#include "cuda/kernels/depth/entry.hpp"

namespace pixelrace {

// No test: whoever writes last wins.
PR_HD void no_test(Target t, Fragment f) {
  t.depth[f.pixel] = f.depth;  // <- near or far
  t.rgb[3 * f.pixel + 0] = red(f.colour);
  t.rgb[3 * f.pixel + 1] = green(f.colour);
  t.rgb[3 * f.pixel + 2] = blue(f.colour);
}

}  // namespace pixelrace

namespace pixelrace::depth_tests {

inline constexpr DepthTestEntry<no_test> kNone{{.name = "none",
                                                .file = "none.hpp",
                                                .idea = "No test at all: the last writer wins. Wrong.",
                                                .arrays = kDepthArray | kRgbArray,
                                                .race = std::span(kReadThenWrite).subspan(1)}};

}  // namespace pixelrace::depth_tests
