#pragma once

#include <glad/gl.h>

#include "cuda/device/gpu.hpp"

namespace pixelrace {

/// An OpenGL pixel buffer that is registered with CUDA for as long as it lives.
class PixelBuffer : NonCopyable {
 public:
  PixelBuffer(int device, size_t bytes) {
    glGenBuffers(1, &name_);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, name_);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_COPY);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    try {
      shared_ = share_gl_buffer(device, name_);
    } catch (...) {
      glDeleteBuffers(1, &name_);
      throw;
    }
  }
  ~PixelBuffer() {
    shared_.reset();  // CUDA lets go first
    glDeleteBuffers(1, &name_);
  }

  SharedBuffer& shared() { return *shared_; }
  unsigned name() const { return name_; }

 private:
  unsigned name_ = 0;
  std::unique_ptr<SharedBuffer> shared_;
};

}  // namespace pixelrace
