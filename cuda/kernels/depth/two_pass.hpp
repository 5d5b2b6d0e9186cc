#pragma once

#include "cuda/kernels/depth/entry.hpp"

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

namespace pixelrace::depth_tests {

inline constexpr DepthTestEntry<depth_pass, colour_pass> kTwoPass{
    {.name = "two-pass",
     .file = "two_pass.hpp",
     .idea = "All depths first; then only the nearest points write, with ties settled. Right.",
     .arrays = kDepthArray | kCellArray}};

}  // namespace pixelrace::depth_tests
