#pragma once

#include <algorithm>
#include <span>

#include "render/core/big_array.hpp"

namespace pixelrace {

/// Bytes that never change, in memory or in a mapped file. They begin on a cache line.
struct Bytes {
  std::shared_ptr<const uint8_t> memory;
  size_t size = 0;

  const uint8_t* data() const { return memory.get(); }
  bool empty() const { return size == 0; }
  template <class T>
  const T* as() const {
    return reinterpret_cast<const T*>(data());
  }
};

template <class Array>
std::span<const uint8_t> bytes_in(const Array& array) {
  return {reinterpret_cast<const uint8_t*>(array.data()), array.size() * sizeof array[0]};
}

/// Where a cloud's large arrays go. This one keeps them in memory. Any thread may use a store.
class Store {
 public:
  virtual ~Store() = default;

  virtual Bytes keep(std::span<const uint8_t> bytes) {
    if (bytes.empty()) return {};
    const auto copy = std::make_shared<BigArray<uint8_t>>(bytes.size());
    std::ranges::copy(bytes, copy->begin());
    return {{copy, copy->data()}, bytes.size()};
  }
};

using StorePtr = std::shared_ptr<Store>;

}  // namespace pixelrace
