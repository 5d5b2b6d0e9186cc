#pragma once

#include "cuda/kernels/depth/entry.hpp"

namespace pixelrace {

// volatile makes each access fresh, and fences
// order them. Neither joins the read to the write.
PR_HD void volatile_test(Target t, Fragment f) {
  volatile uint32_t* depth = t.depth;
  volatile uint8_t* rgb = t.rgb;
  if (f.depth < depth[f.pixel]) {  // <- read
    depth[f.pixel] = f.depth;      // <- too late
    fence();
    rgb[3 * f.pixel + 0] = red(f.colour);
    rgb[3 * f.pixel + 1] = green(f.colour);
    rgb[3 * f.pixel + 2] = blue(f.colour);
    fence();
  }
}

}  // namespace pixelrace

namespace pixelrace::depth_tests {

inline constexpr DepthTestEntry<volatile_test> kVolatile{
    {.name = "volatile",
     .file = "volatile.hpp",
     .idea = "The same with volatile accesses and fences. They order each access, but the gap is still "
             "there. Wrong.",
     .arrays = kDepthArray | kRgbArray,
     .race = kReadThenWrite}};

}  // namespace pixelrace::depth_tests
