#pragma once

#include "cuda/kernels/depth/target.hpp"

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
