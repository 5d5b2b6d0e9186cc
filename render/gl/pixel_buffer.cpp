#include "render/gl/pixel_buffer.hpp"

#include <glad/gl.h>

namespace pixelrace {

PixelBuffer::PixelBuffer(int device, size_t bytes) {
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

PixelBuffer::~PixelBuffer() {
  shared_.reset();  // CUDA lets go first
  glDeleteBuffers(1, &name_);
}

}  // namespace pixelrace
