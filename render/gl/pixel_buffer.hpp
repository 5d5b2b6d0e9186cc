#pragma once

#include "cuda/device/gpu.hpp"

namespace pixelrace {

/// An OpenGL pixel buffer that is registered with CUDA for as long as it lives.
class PixelBuffer {
 public:
  explicit PixelBuffer(size_t bytes);
  PixelBuffer(const PixelBuffer&) = delete;
  PixelBuffer& operator=(const PixelBuffer&) = delete;
  ~PixelBuffer();

  /// Calls `write` with the buffer's address on the device. It is unmapped again whatever happens.
  template <class Write>
  void with_mapping(const Write& write) {
    Rgba* pixels = shared_->map();
    try {
      write(pixels);
    } catch (...) {
      shared_->unmap();
      throw;
    }
    shared_->unmap();
  }

  unsigned name() const { return name_; }

 private:
  unsigned name_ = 0;
  std::unique_ptr<SharedBuffer> shared_;
};

}  // namespace pixelrace
