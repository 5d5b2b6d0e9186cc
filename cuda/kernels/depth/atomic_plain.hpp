#pragma once

#include "cuda/kernels/depth/target.hpp"

namespace pixelrace {

// Depth in the high half, colour in the low half:
// read, compare and both writes become one step.
PR_HD void atomic_test(Target t, Fragment f) {
  const Cell mine = make_cell(f.depth, f.colour);
  atomic_min(&t.cells[f.pixel], mine);  // <- one step
}

}  // namespace pixelrace
