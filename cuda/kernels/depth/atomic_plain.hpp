#pragma once

#include "cuda/kernels/depth/entry.hpp"

namespace pixelrace {

// Depth in the high half, colour in the low half:
// read, compare and both writes become one step.
PR_HD void atomic_test(Target t, Fragment f) {
  const Cell mine = make_cell(f.depth, f.colour);
  atomic_min(&t.cells[f.pixel], mine);  // <- one step
}

}  // namespace pixelrace

namespace pixelrace::depth_tests {

inline constexpr DepthTestEntry<atomic_test> kAtomicPlain{
    {.name = "atomic-plain",
     .file = "atomic_plain.hpp",
     .idea = "Depth and colour in one word, and one 64-bit atomicMin for each point. Right."}};

/// The same bytes, by the kernels in cuda/tuned.
inline constexpr DepthTestEntry<> kAtomic{
    {.name = "atomic",
     .file = "atomic_plain.hpp",
     .idea = "The same atomicMin, after skipping what cannot be seen, an early read and merging within the "
             "warp. Right, and fast.",
     .draws_clusters = true}};

}  // namespace pixelrace::depth_tests
