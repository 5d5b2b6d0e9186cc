#pragma once

#include "cuda/base/atomics.hpp"
#include "cuda/kernels/projection.hpp"

namespace pixelrace {

constexpr uint32_t kAllLanes = ~0U;

/// The shuffle tells the compiler that all lanes agree, so that branches on it need no care for divergence.
__device__ __forceinline__ uint32_t warp_in_block() { return __shfl_sync(kAllLanes, threadIdx.x / 32, 0); }

/// How many of `lanes` come before this one.
__device__ __forceinline__ uint32_t rank_in(uint32_t lanes) {
  uint32_t before;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(before));
  return __popc(lanes & before);
}

/// The sum of `value` over this lane and those before it.
__device__ __forceinline__ uint32_t running_sum(uint32_t value) {
  for (uint32_t distance = 1; distance < 32; distance *= 2) {
    const uint32_t before = __shfl_up_sync(kAllLanes, value, distance);
    if (threadIdx.x % 32 >= distance) value += before;
  }
  return value;
}

/// Has the compiler keep `value` as it is, and not spread its terms over the sums that it goes into.
__device__ __forceinline__ uint32_t computed_once(uint32_t value) {
  asm volatile("" : "+r"(value));
  return value;
}

__device__ __forceinline__ uint32_t* shared_word(uint32_t address) {
  return static_cast<uint32_t*>(__cvta_shared_to_generic(address));
}

__device__ __forceinline__ void prefetch(const void* memory) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(memory));
}

template <class T>
__device__ __forceinline__ T load_read_only(const T* from) {
  T value;
#pragma unroll
  for (uint32_t i = 0; i < sizeof(T) / sizeof(uint4); ++i)
    reinterpret_cast<uint4*>(&value)[i] = __ldg(reinterpret_cast<const uint4*>(from) + i);
  return value;
}

/// Loads what a frame reads only once.
template <class T>
__device__ __forceinline__ T load_streamed(const T* from) {
  static_assert(sizeof(T) == sizeof(uint4));
  T value;
  *reinterpret_cast<uint4*>(&value) = __ldcs(reinterpret_cast<const uint4*>(from));
  return value;
}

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
/// atomic that was not needed, but never a point that was. With __ldca, the compiler would take each loop
/// around it for one that may wait on another lane.
__device__ __forceinline__ uint32_t early_depth(const Cell* cells, uint32_t pixel) {
  uint32_t depth;
  asm volatile("ld.global.u32 %0, [%1 + 4];" : "=r"(depth) : "l"(cells + pixel));
  return depth;
}

}  // namespace pixelrace
