#pragma once

#include <imgui.h>

#include <array>
#include <map>
#include <optional>
#include <string>

#include "app/figures/text/typeface.hpp"

namespace pixelrace {

/// The last three are for the back of a room, and the huge one has only ASCII.
enum class Font { kBody, kStrong, kLarge, kCode, kHeadline, kLargeCode, kHugeCode };

/// Holds the fonts of the current Dear ImGui context. They begin with Latin-1, and gain other letters as text
/// asks for them. Dear ImGui shapes nothing, so a word whose letters join becomes one glyph of a private
/// code.
class Fonts : NonCopyable {
 public:
  /// `scale` is pixels for each unit of the design.
  explicit Fonts(float scale);

  /// Returns what Dear ImGui needs to draw `text` in its current font. With a width, the lines are broken.
  std::string typeset(std::string_view text, float wrap_width);
  /// Call this for a box that edits `text`, and so draws its letters unjoined, from left to right.
  void request_glyphs(std::string_view text);

  /// Some text has been drawn with placeholder glyphs.
  bool has_missing_glyphs() const { return has_missing_glyphs_; }
  /// Call it between frames. Returns whether the atlas changed.
  bool add_missing_glyphs();

  /// Returns whether the fonts can draw `text` as it is.
  static bool is_plain(std::string_view text);

 private:
  void add_fonts();
  void request_glyph(ImWchar code);
  ImWchar code_for(const std::u32string& letters);
  GlyphBitmap rasterise(size_t font, ImWchar code, float height) const;

  float scale_;
  std::map<std::u32string, ImWchar> private_codes_;
  std::map<ImWchar, std::u32string> private_words_;
  /// Each Font has the codes that were requested, with their bitmaps once those are drawn.
  std::array<std::map<ImWchar, std::optional<GlyphBitmap>>, 7> requested_;
  bool has_missing_glyphs_ = false;
};

}  // namespace pixelrace
