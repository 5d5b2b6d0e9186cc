#pragma once

#include "app/kernel/text_buffer.hpp"

namespace pixelrace {

/// Finds and replaces in an editor's text. Capitals count only if the wanted text has one.
struct TextSearch {
  std::string wanted, replacement;
  bool is_open = false, replaces = false;
  /// Keys go to one of its boxes, and not to the text.
  bool has_focus = false;
  /// The box of the wanted text takes the keys in the next frame.
  bool takes_focus = false;

  /// A selection within one line becomes the wanted text.
  void open(const TextBuffer& buffer, bool to_replace);
  void close() { is_open = has_focus = false; }

  /// Gives where each match starts. They do not overlap.
  std::vector<size_t> matches(const TextBuffer& buffer) const;

  enum class Which : uint8_t { kHere, kNext, kPrevious };
  /// Selects a match, and goes round the end of the text to find one.
  void select(TextBuffer& buffer, Which which) const;
  /// Replaces the selection if it is a match, and selects the next.
  void replace_one(TextBuffer& buffer) const;
  /// Returns how many it has replaced.
  size_t replace_all(TextBuffer& buffer) const;
};

}  // namespace pixelrace
