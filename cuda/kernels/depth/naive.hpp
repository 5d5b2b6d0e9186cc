#pragma once

#include "cuda/kernels/depth/entry.hpp"

namespace pixelrace {

// Right with one thread. With two, both can pass
// the test before either has written.
PR_HD void naive_test(Target t, Fragment f) {
  if (f.depth < t.depth[f.pixel]) {  // <- read
    t.depth[f.pixel] = f.depth;      // <- too late
    t.rgb[3 * f.pixel + 0] = red(f.colour);
    t.rgb[3 * f.pixel + 1] = green(f.colour);
    t.rgb[3 * f.pixel + 2] = blue(f.colour);
  }
}

}  // namespace pixelrace

namespace pixelrace::depth_tests {

inline constexpr DepthTestEntry<naive_test> kNaive{
    {.name = "naive",
     .file = "naive.hpp",
     .idea = "Read, compare, write. Another thread can get in between. Wrong.",
     .arrays = kDepthArray | kRgbArray,
     .race = kReadThenWrite,
     .stores_land_late = true}};

}  // namespace pixelrace::depth_tests
