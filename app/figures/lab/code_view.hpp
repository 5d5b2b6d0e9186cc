// A code view shows CUDA text with line numbers, highlighting and marks, for the editor and the stepper.
#pragma once

#include <span>

#include "app/figures/style/widgets.hpp"
#include "app/kernel/text_buffer.hpp"

namespace pixelrace {

struct LineMark {
  /// Lines count from 1.
  int line;
  ImU32 colour;
  /// The tag is shown in the margin, and the message under the line.
  std::string tag, message;
};

struct CodeView {
  TextBuffer& buffer;
  std::span<const LineMark> marks;
  /// A comment that starts with an arrow gets this colour, unless it is 0.
  ImU32 arrow_colour = 0;
  /// This is null unless the text can be edited. A click inside sets the flag.
  bool* has_focus = nullptr;
  /// This line, counted from 1, scrolls into view when it changes.
  int line_of_interest = 0;
  /// The margin shows these line numbers, or 1, 2, 3 if there are none.
  std::span<const int> numbers;
  /// The margin has this much room for tags.
  float room_for_tags = 0;
  /// A search has found its text, of this length, at each of these places.
  std::span<const size_t> matches;
  size_t match_length = 0;
};

/// Returns the size that shows the whole text.
ImVec2 code_size(const TextBuffer& buffer);
/// Gives the room that the tags need if all are on one line, so that the text stays put as they move.
float room_for_tags(std::span<const LineMark> marks);

struct DrawnCode {
  /// The caret's line and column are here on the screen.
  Area caret;
  bool was_clicked = false, was_right_clicked = false;
};
DrawnCode draw_code(const char* id, const CodeView& view, ImVec2 size);

}  // namespace pixelrace
