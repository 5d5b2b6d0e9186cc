#pragma once

#include "render/core/image.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// The part of an image that is on show, counted from the outer edge of its first pixel.
struct Region {
  double left, top, width, height;
};

Region magnified_region(const Presentation& presentation, Size size);

/// Pixels get a grid once they are this many pixels wide.
constexpr double kGridZoom = 6;

/// The same size, showing only `region`.
Image magnified(const Image& image, const Region& region);

/// At any size. Each pixel is the mean of those that it covers, so enlarged pixels stay sharp.
Image stretched(const Image& image, Size to);

/// Averages squares of `factor` pixels, weighted by alpha so that a transparent background leaves no fringe.
Image shrunk(Image image, int factor);

}  // namespace pixelrace
