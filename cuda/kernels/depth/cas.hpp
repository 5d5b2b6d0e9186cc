#pragma once

#include "cuda/kernels/depth/entry.hpp"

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

namespace pixelrace::depth_tests {

inline constexpr DepthTestEntry<cas_test> kCas{
    {.name = "cas",
     .file = "cas.hpp",
     .idea = "Compare and swap, again until it holds or a nearer point is there. Right."}};

}  // namespace pixelrace::depth_tests
