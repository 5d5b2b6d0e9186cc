#pragma once

#include "cuda/kernels/depth/target.hpp"

namespace pixelrace {

// No test: whoever writes last wins.
PR_HD void no_test(Target t, Fragment f) {
  t.depth[f.pixel] = f.depth;  // <- near or far
  t.rgb[3 * f.pixel + 0] = red(f.colour);
  t.rgb[3 * f.pixel + 1] = green(f.colour);
  t.rgb[3 * f.pixel + 2] = blue(f.colour);
}

}  // namespace pixelrace
