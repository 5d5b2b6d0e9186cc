#pragma once

#include "cuda/device/gpu.hpp"

namespace pixelrace {

/// An OpenGL pixel buffer that is registered with CUDA for as long as it lives.
class PixelBuffer {
 public:
  PixelBuffer(int device, size_t bytes);
  PixelBuffer(const PixelBuffer&) = delete;
  PixelBuffer& operator=(const PixelBuffer&) = delete;
  ~PixelBuffer();

  SharedBuffer& shared() { return *shared_; }
  unsigned name() const { return name_; }

 private:
  unsigned name_ = 0;
  std::unique_ptr<SharedBuffer> shared_;
};

}  // namespace pixelrace
