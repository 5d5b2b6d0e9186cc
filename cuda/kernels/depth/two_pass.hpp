#pragma once

#include "cuda/kernels/depth/target.hpp"

namespace pixelrace {

// First launch: settle every pixel's depth.
PR_HD void depth_pass(Target t, Fragment f) {
  atomic_min(&t.depth[f.pixel], f.depth);  // <- depth
}

// Second launch: only the nearest points write.
// Several can tie, so this is an atomic too.
PR_HD void colour_pass(Target t, Fragment f) {
  if (f.depth == t.depth[f.pixel]) {  // <- winners
    const Cell mine = make_cell(f.depth, f.colour);
    atomic_min(&t.cells[f.pixel], mine);
  }
}

}  // namespace pixelrace
