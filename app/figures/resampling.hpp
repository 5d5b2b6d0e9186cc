#pragma once

#include "render/core/image.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// A region is the visible part of an image, counted from the outer edge of its first pixel.
struct ImageRegion {
  double left, top, width, height;
};

ImageRegion magnified_region(const Presentation& presentation, Size size);

/// Pixels get a grid once they are this many pixels wide.
constexpr double kGridZoom = 6;

/// Enlarges `region` to the size of the whole image.
Image magnified(const Image& image, const ImageRegion& region);

/// Resizes the image. Each pixel is the mean of those that it covers, so enlarged pixels stay sharp.
Image stretched(const Image& image, Size to);

/// Averages squares of `factor` pixels, weighted by alpha so that a transparent background leaves no fringe.
Image shrunk(Image image, int factor);

}  // namespace pixelrace
