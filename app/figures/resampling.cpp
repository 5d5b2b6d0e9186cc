#include "app/figures/resampling.hpp"

#include <algorithm>

#include "cuda/base/parallel.hpp"

namespace pixelrace {

ImageRegion magnified_region(const Presentation& presentation, Size size) {
  const double width = size.width / presentation.magnify, height = size.height / presentation.magnify;
  const auto start = [&](size_t axis, double whole, double part) {
    return std::clamp(presentation.magnify_at.value_or(axis, (whole - 1) / 2) + 0.5 - part / 2, 0.0,
                      whole - part);
  };
  return {start(0, size.width, width), start(1, size.height, height), width, height};
}

Image magnified(const Image& image, const ImageRegion& region) {
  const double zoom = image.width / region.width;
  Image result(image.width, image.height);
  parallel_each(image.height, 16, [&](size_t row) {
    const int y = static_cast<int>(row);
    const auto source = [zoom](double start, int at) {
      return static_cast<int>(std::floor(start + (at + 0.5) / zoom));
    };
    for (int x = 0; x < image.width; ++x) {
      const int from_x = source(region.left, x), from_y = source(region.top, y);
      const Rgba pixel = image.at(std::min(from_x, image.width - 1), std::min(from_y, image.height - 1));
      const bool on_grid =
          zoom >= kGridZoom && (from_x != source(region.left, x - 1) || from_y != source(region.top, y - 1));
      // A grid line is a quarter of the way to mid grey, as in the window.
      result.at(x, y) = on_grid ? (pixel & 0xFF000000U) + (pixel >> 2 & 0x3F3F3FU) * 3 + 0x202020U : pixel;
    }
  });
  return result;
}

Image stretched(const Image& image, Size to) {
  const int factor = std::clamp(image.width / to.width + (image.width > to.width ? 1 : 0), 1, 4);
  Image fine(to.width * factor, to.height * factor);
  parallel_each(fine.height, 16, [&](size_t row) {
    const auto source = [](size_t at, int from, int size) {
      return static_cast<int>((2 * at + 1) * from / (size_t{2} * size));
    };
    for (int x = 0; x < fine.width; ++x)
      fine.at(x, static_cast<int>(row)) =
          image.at(source(x, image.width, fine.width), source(row, image.height, fine.height));
  });
  return shrunk(std::move(fine), factor);
}

Image shrunk(Image image, int factor) {
  if (factor == 1) return image;
  Image result(image.width / factor, image.height / factor);
  const auto samples = static_cast<uint32_t>(factor * factor);
  parallel_each(result.height, 16, [&](size_t row) {
    const int y = static_cast<int>(row);
    for (int x = 0; x < result.width; ++x) {
      std::array<uint32_t, 3> sums{};
      uint32_t alpha = 0;
      for (int i = 0; i < factor * factor; ++i) {
        const Rgba pixel = image.at(x * factor + i % factor, y * factor + i / factor);
        alpha += pixel >> 24;
        for (int channel = 0; channel < 3; ++channel)
          sums[channel] += (pixel >> 8 * channel & 255) * (pixel >> 24);
      }
      Rgba mean = (alpha + samples / 2) / samples << 24;
      for (int channel = 0; channel < 3 && alpha > 0; ++channel)
        mean |= (sums[channel] + alpha / 2) / alpha << 8 * channel;
      result.at(x, y) = mean;
    }
  });
  return result;
}

}  // namespace pixelrace
