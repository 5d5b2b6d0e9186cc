#pragma once

#include "app/io/files/input_file.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

/// Refuses a size past the limits, or one that a file this small could not hold.
inline void check_image_size(const InputFile& file, int64_t width, int64_t height,
                             int64_t most_pixels_a_byte) {
  if (width > kMaxImageSide || height > kMaxImageSide || width * height > kMaxImagePixels) {
    file.fail("expected at most {} pixels a side and 2^28 in all, found {}x{}", kMaxImageSide, width, height);
  }
  if (static_cast<uint64_t>(width * height / most_pixels_a_byte) > file.size()) {
    file.fail("cut short: {} bytes cannot hold an image of {}x{}", file.size(), width, height);
  }
}

}  // namespace pixelrace
