#pragma once

#include <glad/gl.h>

#include <bit>

#include "app/figures/style/theme.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

/// A texture for Dear ImGui to draw. Its pixels stay sharp when they are enlarged.
class Texture : NonCopyable {
 public:
  ~Texture() { glDeleteTextures(1, &name_); }

  /// Takes so many columns and rows of the image, from this corner on.
  void upload(const Image& image, int left, int top, int width, int height) {
    if (name_ == 0) glGenTextures(1, &name_);
    glBindTexture(GL_TEXTURE_2D, name_);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, image.width);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 &image.at(left, top));
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  }
  /// Dear ImGui's name for a texture is a pointer in some versions, and a number in others.
  ImTextureID id() const { return std::bit_cast<ImTextureID>(uint64_t{name_}); }

 private:
  unsigned name_ = 0;
};

}  // namespace pixelrace
