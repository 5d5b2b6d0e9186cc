// Single instructions that the compiler would wrap in branches or in arithmetic on addresses.
#pragma once

#include "cuda/base/basics.hpp"

namespace pixelrace {

/// Within one step of the last bit.
__device__ __forceinline__ float rough_reciprocal(float value) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

__device__ __forceinline__ uint32_t read_shared(uint32_t address) {
  uint32_t value;
  asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(value) : "r"(address));
  return value;
}

__device__ __forceinline__ void write_shared_if(bool condition, uint32_t address, uint32_t value) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.volatile.shared.u32 [%0], %1; }" ::"r"(address),
               "r"(value), "r"(static_cast<uint32_t>(condition)));
}

/// Without its neighbours, which a cache would otherwise fetch too.
template <class T>
__device__ __forceinline__ T load_alone(const T* from) {
  T value;
#pragma unroll
  for (uint32_t i = 0; i < sizeof(T) / sizeof(uint4); ++i) {
    uint4& v = reinterpret_cast<uint4*>(&value)[i];
    asm("ld.global.nc.L1::no_allocate.L2::64B.v4.u32 {%0,%1,%2,%3}, [%4];"
        : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
        : "l"(reinterpret_cast<const uint4*>(from) + i));
  }
  return value;
}

}  // namespace pixelrace
