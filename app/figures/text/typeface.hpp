#pragma once

#include <memory>
#include <string_view>

#include "render/core/image.hpp"

namespace pixelrace {

/// A bitmap holds one or more letters that are drawn as one glyph.
struct GlyphBitmap {
  Raster<uint8_t> coverage;
  /// The offsets are from the pen, and from the top of the line.
  int left = 0, top = 0;
  float advance = 0;
};

/// A typeface is one of the program's fonts. It falls back on the system's for the letters that it lacks.
class Typeface : NonCopyable {
 public:
  /// `font_file` must outlive it.
  Typeface(std::string_view font_file, bool bold);
  ~Typeface();

  /// Shapes letters of one script, given in the order of typing, for a line `height` pixels high.
  GlyphBitmap rasterise(std::u32string_view letters, float height);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pixelrace
