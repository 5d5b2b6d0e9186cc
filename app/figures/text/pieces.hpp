// Cuts text of any script into what Dear ImGui can set side by side.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace pixelrace {

/// A piece is drawn as one glyph. It is a letter with its marks, or a word of a script whose letters join.
struct TextPiece {
  /// The letters are in the order of typing.
  std::u32string letters;
  /// This is the embedding level of Unicode's bidirectional algorithm. An odd one runs from right to left.
  int level = 0;
};

/// Bytes that are not UTF-8 become U+FFFD.
std::u32string to_utf32(std::string_view text);
std::string to_utf8(std::u32string_view letters);

/// Returns the pieces of one paragraph, in the order of typing.
std::vector<TextPiece> cut_into_pieces(std::u32string_view paragraph);

/// Puts one line's pieces in the order in which they stand from left to right.
void to_visual_order(std::span<TextPiece> line);

}  // namespace pixelrace
