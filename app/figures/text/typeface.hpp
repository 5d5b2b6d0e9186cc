#pragma once

#include <memory>
#include <string_view>

#include "render/core/image.hpp"

namespace pixelrace {

/// Letters drawn as one picture.
struct GlyphBitmap {
  Raster<uint8_t> coverage;
  /// From the pen, and from the top of the line.
  int left = 0, top = 0;
  float advance = 0;
};

/// One of the program's fonts, with the system's behind it for the letters that it lacks.
class Typeface {
 public:
  /// `font_file` must outlive it.
  Typeface(std::string_view font_file, bool bold);
  Typeface(const Typeface&) = delete;
  Typeface& operator=(const Typeface&) = delete;
  ~Typeface();

  /// Shapes letters of one script, given in the order of typing, for a line `height` pixels high.
  GlyphBitmap rasterise(std::u32string_view letters, float height);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pixelrace
