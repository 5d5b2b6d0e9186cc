#pragma once

#include "cuda/base/atomics.hpp"
#include "cuda/kernels/projection.hpp"

namespace pixelrace {

constexpr uint32_t kAllLanes = ~0U;

/// The least `value` among `peers`, a set from __match_any_sync.
__device__ __forceinline__ uint32_t least_among(uint32_t peers, uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(peers, value);
#else
  uint32_t least = value;
  for (uint32_t rest = peers; rest != 0; rest &= rest - 1) {
    least = min(least, __shfl_sync(peers, value, __ffs(rest) - 1));
  }
  return least;
#endif
}

/// A cell's depth, perhaps stale from the L1 cache. Depths only ever fall, so a stale one can cost an
/// atomic that was not needed, but never a point that was.
__device__ __forceinline__ uint32_t early_depth(const Cell* cells, uint32_t pixel) {
  return __ldca(reinterpret_cast<const uint32_t*>(cells + pixel) + 1);
}

}  // namespace pixelrace
