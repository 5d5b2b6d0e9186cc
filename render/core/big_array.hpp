#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "cuda/os/memory.hpp"

namespace pixelrace {

/// A point is known by a 32-bit index.
constexpr std::uint64_t kMaxPoints = (std::uint64_t{1} << 32) - 1;

/// Leaves new elements uninitialised, so that the threads that fill an array also take its page faults.
template <class T>
struct BigAllocator {
  using value_type = T;
  BigAllocator() = default;
  template <class U>
  explicit BigAllocator(const BigAllocator<U>& /*other*/) {}
  T* allocate(std::size_t count) { return static_cast<T*>(allocate_big(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept { free_big(memory, count * sizeof(T)); }
  template <class U>
  void construct(U* place) noexcept {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BigAllocator&) const = default;
};

/// A vector with one element per point or per pixel.
template <class T>
using BigArray = std::vector<T, BigAllocator<T>>;

}  // namespace pixelrace
