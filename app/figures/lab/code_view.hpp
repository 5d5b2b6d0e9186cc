// CUDA text with line numbers, highlighting and marks, for the editor and the stepper.
#pragma once

#include <span>

#include "app/figures/style/widgets.hpp"
#include "app/kernel/text_buffer.hpp"

namespace pixelrace {

struct LineMark {
  /// From 1.
  int line;
  ImU32 colour;
  /// Shown at the line's right end, and under the line.
  std::string tag, message;
};

struct CodeView {
  TextBuffer& buffer;
  std::span<const LineMark> marks;
  /// For the lines whose comment starts with an arrow; 0 leaves them plain.
  ImU32 arrow_colour = 0;
  /// Null unless it can be edited. A click inside sets it, and one outside clears it.
  bool* has_focus = nullptr;
  /// Scrolls into view when it changes. From 1.
  int line_of_interest = 0;
  /// For the margin, where they are not 1, 2, 3.
  std::span<const int> numbers;
};

/// What it takes to show all of it.
ImVec2 code_size(const TextBuffer& buffer);
void draw_code(const char* id, const CodeView& view, ImVec2 size);

}  // namespace pixelrace
