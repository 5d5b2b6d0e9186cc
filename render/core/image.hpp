#pragma once

#include <cstdint>
#include <vector>

#include "cuda/base/basics.hpp"

namespace pixelrace {

constexpr int kMaxImageSide = 32768;
constexpr int64_t kMaxImagePixels = int64_t{1} << 28;

/// Rows from the top down.
template <class Pixel>
struct Raster {
  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;

  Raster() = default;
  Raster(int w, int h, const Pixel& fill = {})
      : width(w), height(h), pixels(static_cast<size_t>(w) * h, fill) {}
  Pixel& at(int x, int y) { return pixels[static_cast<size_t>(y) * width + x]; }
  const Pixel& at(int x, int y) const { return pixels[static_cast<size_t>(y) * width + x]; }
  bool operator==(const Raster&) const = default;
};

/// To within a hundredth, since sizes are rounded when an image is scaled.
inline bool have_one_shape(double width, double height, double other_width, double other_height) {
  return std::abs(width * other_height / (height * other_width) - 1) <= 0.01;
}

using Image = Raster<Rgba>;
/// Camera-space z in the cloud's units; 0 where no point landed.
using DepthImage = Raster<float>;

}  // namespace pixelrace
