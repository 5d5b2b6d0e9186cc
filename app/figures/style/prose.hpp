// Paragraphs in which whatever stands between two backticks is in the code font.
#pragma once

#include "app/figures/style/widgets.hpp"

namespace pixelrace {

/// Without a width, the paragraph fills the line.
void prose(const char* words, ImU32 colour = palette::kText, float width = 0);
float prose_height(const char* words, float width);
/// Draws it at a place on the screen, and takes no room in the window.
void draw_prose(ImDrawList& list, ImVec2 at, const char* words, ImU32 colour, float width);

/// Draws a label, and the paragraph `indent` further right.
void labelled_prose(const char* label, const char* words, float indent, ImU32 colour = palette::kText);

}  // namespace pixelrace
