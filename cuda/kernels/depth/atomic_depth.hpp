#pragma once

#include "cuda/kernels/depth/entry.hpp"

namespace pixelrace {

// The depth ends right. But a nearer point can come
// and go between our atomic and our colour.
PR_HD void atomic_depth_test(Target t, Fragment f) {
  uint32_t* depth = &t.depth[f.pixel];
  if (f.depth < atomic_min(depth, f.depth)) {
    t.rgb[3 * f.pixel + 0] = red(f.colour);  // <- late
    t.rgb[3 * f.pixel + 1] = green(f.colour);
    t.rgb[3 * f.pixel + 2] = blue(f.colour);
  }
}

}  // namespace pixelrace

namespace pixelrace::depth_tests {

inline constexpr std::array kMinThenColour{RaceStep::kAtomicMin, RaceStep::kWriteRed, RaceStep::kWriteGreen,
                                           RaceStep::kWriteBlue};

inline constexpr DepthTestEntry<atomic_depth_test> kAtomicDepth{
    {.name = "atomic-depth",
     .file = "atomic_depth.hpp",
     .idea = "A 32-bit atomicMin on the depth, then a plain store of the colour. The depth is right, the "
             "colour is not.",
     .arrays = kDepthArray | kRgbArray,
     .race = kMinThenColour}};

}  // namespace pixelrace::depth_tests
