// A photograph behind the points.
#pragma once

#include "cuda/kernels/projection.hpp"

namespace pixelrace {

/// Mixes the photograph into each pixel that no point covers. It is fitted about the image's middle, as the
/// lens that took it is. Weights are integers, so that both back ends give the same bytes.
struct UnderlayPhoto {
  /// `rect` is some of the image's columns.
  PixelRect rect, image;
  const Cell* cells;
  Rgba* pixels;
  const Rgba* photo;
  int width, height;
  /// From 0 to 256.
  uint32_t opacity;

  /// The width of an image pixel in the photograph's pixels.
  PR_HD double step() const {
    return greater(static_cast<double>(width) / image.right, static_cast<double>(height) / image.bottom);
  }
  size_t cost() const { return static_cast<size_t>((step() + 1) * (step() + 1)); }

  PR_HD void operator()(int x, int y) const {
    const size_t i = image.index(x, y);
    if (cells[i] != kEmptyCell) return;
    if (opacity == 256 && width == image.right && height == image.bottom) {
      pixels[i] = photo[i] | opaque(0);
      return;
    }
    const Span across = span_of(x, image.right, width), down = span_of(y, image.bottom, height);
    if (across.end <= across.first || down.end <= down.first) return;
    uint64_t sums[3] = {};  // NOLINT(modernize-avoid-c-arrays): std::array is for the host alone
    for (int row = down.first / kParts; row * kParts < down.end; ++row) {
      for (int column = across.first / kParts; column * kParts < across.end; ++column) {
        const uint32_t weight = across.share_of(column) * down.share_of(row);
        const Rgba colour = photo[static_cast<size_t>(row) * width + column];
        for (int channel = 0; channel < 3; ++channel) sums[channel] += weight * (colour >> 8 * channel & 255);
      }
    }
    const uint64_t area = static_cast<uint64_t>(across.end - across.first) * (down.end - down.first);
    // Over a transparent background the photograph fades, and does not darken.
    const uint32_t behind = (pixels[i] >> 24) * (256 - opacity), whole = behind + 255 * opacity;
    if (whole == 0) return;
    Rgba mixed = (whole + 128) / 256 << 24;
    for (int channel = 0; channel < 3; ++channel) {
      const auto own = static_cast<uint32_t>((sums[channel] + area / 2) / area);
      mixed |= (own * 255 * opacity + (pixels[i] >> 8 * channel & 255) * behind + whole / 2) / whole
               << 8 * channel;
    }
    pixels[i] = mixed;
  }

  static constexpr int kParts = 64;

  /// What an image pixel covers of the photograph along one axis, in parts of a pixel.
  struct Span {
    int first, end;
    PR_HD uint32_t share_of(int pixel) const {
      return lesser(end, (pixel + 1) * kParts) - greater(first, pixel * kParts);
    }
  };

  /// It is a pixel wide at least, which interpolates a photograph that is enlarged.
  PR_HD Span span_of(int pixel, int image_side, int photo_side) const {
    const double middle = std::fma(pixel + 0.5 - image_side / 2.0, step(), photo_side / 2.0);
    if (middle < 0 || middle > photo_side) return {0, 0};
    const auto centre = static_cast<int>(middle * kParts);
    const auto half = static_cast<int>(greater(step(), 1.0) * (kParts / 2.0));
    return {greater(centre - half, 0), lesser(centre + half, photo_side * kParts)};
  }
};

}  // namespace pixelrace
