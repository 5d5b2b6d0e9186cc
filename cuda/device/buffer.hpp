#pragma once

#include <span>

#include "cuda/device/backend.hpp"

namespace pixelrace {

/// An array in a back end's memory. It only ever grows, so that a steady frame allocates nothing.
template <class T>
class Buffer : NonCopyable {
 public:
  explicit Buffer(Backend& backend) : backend_(backend) {}
  ~Buffer() { release(); }

  /// The contents are lost if it has to grow.
  T* reserve(size_t count) {
    if (count > capacity_) {
      release();
      data_ = static_cast<T*>(backend_.allocate(count * sizeof(T)));
      capacity_ = count;
    }
    return data_;
  }

  T* filled(size_t count, uint8_t byte) {
    backend_.fill(reserve(count), byte, count * sizeof(T));
    return data_;
  }

  /// Where the back end can read `host`: a copy, or the array itself if that will do.
  const T* mirror(std::span<const T> host) {
    if (backend_.abilities().works_in_host_memory()) return host.data();
    backend_.upload(reserve(host.size()), host.data(), host.size_bytes());
    return data_;
  }

  void release() noexcept {
    if (data_ != nullptr) backend_.release(data_, capacity_ * sizeof(T));
    data_ = nullptr;
    capacity_ = 0;
  }

  T* data() const { return data_; }

 private:
  Backend& backend_;
  T* data_ = nullptr;
  size_t capacity_ = 0;
};

}  // namespace pixelrace
