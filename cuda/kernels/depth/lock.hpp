#pragma once

#include "cuda/kernels/depth/entry.hpp"

namespace pixelrace {

// The lock is released in the branch that took it,
// so no lane waits on a parked lane of its own warp.
// Beaten points leave the queue, so it always drains.
PR_HD void lock_test(Target t, Fragment f) {
  const Cell mine = make_cell(f.depth, f.colour);
  Cell* cell = &t.cells[f.pixel];
  uint32_t* lock = &t.locks[f.pixel];
  while (mine < atomic_load(cell)) {
    if (atomic_load(lock) != kOpen) continue;
    if (atomic_cas(lock, kOpen, kTaken) == kOpen) {  // <- take
      fence();
      if (mine < atomic_load(cell)) {
        atomic_store(cell, mine);
      }
      fence();
      atomic_store(lock, kOpen);  // <- release
    }
  }
}

}  // namespace pixelrace

namespace pixelrace::depth_tests {

inline constexpr DepthTestEntry<lock_test> kLock{
    {.name = "lock",
     .file = "lock.hpp",
     .idea = "A lock for each pixel, taken so that a warp cannot deadlock. Right.",
     .arrays = kCellArray | kLockArray}};

}  // namespace pixelrace::depth_tests
