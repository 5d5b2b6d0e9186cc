#pragma once

#include "cuda/base/atomics.hpp"
#include "cuda/kernels/projection.hpp"

namespace pixelrace {

/// The memory that the depth tests fight over. Each uses only the arrays that it needs. All start with
/// every bit set: the farthest depth, and an open lock.
struct Target {
  uint32_t* depth;
  uint8_t* rgb;
  Cell* cells;
  uint32_t* locks;
};

constexpr uint32_t kOpen = ~0U;
constexpr uint32_t kTaken = 0;

}  // namespace pixelrace
