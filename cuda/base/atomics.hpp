// CUDA's atomics, and their equals on the CPU, so that one kernel body serves both back ends.
#pragma once

#include <atomic>

#include "cuda/base/basics.hpp"

namespace pixelrace {

#ifdef __CUDA_ARCH__

PR_HD uint32_t* native(uint32_t* place) { return place; }
PR_HD unsigned long long* native(uint64_t* place) { return reinterpret_cast<unsigned long long*>(place); }

template <class T>
PR_HD T atomic_load(T* place) {
  return *static_cast<volatile T*>(place);
}
template <class T>
PR_HD void atomic_store(T* place, T value) {
  *static_cast<volatile T*>(place) = value;
}
template <class T>
PR_HD T atomic_min(T* place, T value) {
  return atomicMin(native(place), value);
}
template <class T>
PR_HD T atomic_add(T* place, T value) {
  return atomicAdd(native(place), value);
}
template <class T>
PR_HD T atomic_cas(T* place, T expected, T value) {
  return atomicCAS(native(place), expected, value);
}
PR_HD void fence() { __threadfence(); }

#else

template <class T>
PR_HD T atomic_load(T* place) {
  return std::atomic_ref<T>(*place).load(std::memory_order_relaxed);
}
template <class T>
PR_HD void atomic_store(T* place, T value) {
  std::atomic_ref<T>(*place).store(value, std::memory_order_relaxed);
}
/// Returns the value that was there, as atomicCAS does.
template <class T>
PR_HD T atomic_cas(T* place, T expected, T value) {
  std::atomic_ref<T>(*place).compare_exchange_strong(expected, value, std::memory_order_relaxed);
  return expected;
}
/// Returns the value that was there, as atomicMin does.
template <class T>
PR_HD T atomic_min(T* place, T value) {
  T seen = atomic_load(place);
  while (value < seen &&
         !std::atomic_ref<T>(*place).compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
  return seen;
}
template <class T>
PR_HD T atomic_add(T* place, T value) {
  return std::atomic_ref<T>(*place).fetch_add(value, std::memory_order_relaxed);
}
PR_HD void fence() { std::atomic_thread_fence(std::memory_order_acq_rel); }

#endif

}  // namespace pixelrace
