#include "render/gl/presenter.hpp"

#include <fmt/format.h>
#include <glad/gl.h>

#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

void attach_shader(GLuint program, GLenum stage, std::string_view source) {
  const GLuint shader = glCreateShader(stage);
  const char* text = source.data();
  const auto length = static_cast<GLint>(source.size());
  glShaderSource(shader, 1, &text, &length);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);
}

}  // namespace

Presenter::Presenter(const Shaders& shaders) : program_(glCreateProgram()) {
  attach_shader(program_, GL_VERTEX_SHADER, shaders.vertex);
  attach_shader(program_, GL_FRAGMENT_SHADER, shaders.fragment);
  glLinkProgram(program_);
  GLint linked = 0;
  glGetProgramiv(program_, GL_LINK_STATUS, &linked);
  if (linked == 0) {
    std::array<char, 1024> log{};
    glGetProgramInfoLog(program_, log.size(), nullptr, log.data());
    throw Error(fmt::format("OpenGL refused the display shader: {}", log.data()));
  }
  glGenVertexArrays(1, &vertex_array_);
  glGenTextures(1, &texture_);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

Presenter::~Presenter() {
  glDeleteTextures(1, &texture_);
  glDeleteVertexArrays(1, &vertex_array_);
  glDeleteProgram(program_);
}

void Presenter::check_fits(Size size) {
  GLint largest = 0;
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
  if (size.width > largest || size.height > largest) {
    throw Error(fmt::format("this OpenGL shows at most {} pixels a side, not {}x{}; an export can be larger",
                            largest, size.width, size.height));
  }
}

void Presenter::resize(Size size) {
  if (size == size_) return;
  glGetError();
  glBindTexture(GL_TEXTURE_2D, texture_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  size_ = glGetError() == GL_NO_ERROR ? size : Size();
  if (size_ != size)
    throw Error(fmt::format("OpenGL has no memory for an image of {}x{}", size.width, size.height));
}

void Presenter::upload(const Rgba* pixels, unsigned pixel_buffer) const {
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixel_buffer);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size_.width, size_.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

Image Presenter::picture() const {
  Image image(size_.width, size_.height);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  return image;
}

void Presenter::show(const std::array<int, 4>& viewport, const std::array<float, 4>& region,
                     bool grid) const {
  glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
  glUseProgram(program_);
  glUniform4fv(glGetUniformLocation(program_, "region"), 1, region.data());
  glUniform1i(glGetUniformLocation(program_, "grid"), grid ? 1 : 0);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glBindVertexArray(vertex_array_);
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

}  // namespace pixelrace
