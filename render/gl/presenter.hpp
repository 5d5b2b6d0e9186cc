#pragma once

#include <string_view>

#include "render/core/image.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

struct Shaders {
  std::string_view vertex, fragment;
};

/// The texture that holds the image, and the program that shows it.
class Presenter : NonCopyable {
 public:
  explicit Presenter(const Shaders& shaders);
  ~Presenter();

  /// Throws Error if no texture may be this large.
  static void check_fits(Size size);
  /// Throws Error if OpenGL cannot hold an image of this size.
  void resize(Size size);
  /// From host memory or, with null, from the pixel buffer named.
  void upload(const Rgba* pixels, unsigned pixel_buffer = 0) const;

  /// What was uploaded last.
  Image picture() const;
  /// Shows `region` (left, top, width and height, in image pixels) in `viewport`, which counts from the
  /// framebuffer's bottom left.
  void show(const std::array<int, 4>& viewport, const std::array<float, 4>& region, bool grid) const;

 private:
  unsigned program_ = 0, texture_ = 0, vertex_array_ = 0;
  Size size_;
};

}  // namespace pixelrace
