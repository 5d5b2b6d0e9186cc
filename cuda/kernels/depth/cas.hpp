#pragma once

#include "cuda/kernels/depth/target.hpp"

namespace pixelrace {

// Write only if the cell still holds what we read.
// If not, think again with what it holds now.
PR_HD void cas_test(Target t, Fragment f) {
  const Cell mine = make_cell(f.depth, f.colour);
  Cell* cell = &t.cells[f.pixel];
  Cell seen = atomic_load(cell);
  while (mine < seen) {
    Cell was = atomic_cas(cell, seen, mine);  // <- swap
    if (was == seen) break;
    seen = was;  // <- retry
  }
}

}  // namespace pixelrace
