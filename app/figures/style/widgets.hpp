// These small controls follow the theme. Text is never taken as a format or as an ImGui label.
#pragma once

#include <optional>
#include <string>

#include "app/figures/style/label.hpp"
#include "app/figures/style/theme.hpp"
#include "cuda/base/setting.hpp"

namespace pixelrace {

/// A pane is a Dear ImGui window at a fixed place in the layout.
class Pane : NonCopyable {
 public:
  Pane(const char* id, const Area& box, ImU32 background, ImVec2 padding, ImGuiWindowFlags flags = 0);
  ~Pane();
};

void text(const char* words, ImU32 colour = palette::kText, Font font = Font::kBody);
/// Without a width, the paragraph fills the line.
void paragraph(const char* words, ImU32 colour = palette::kDim, float width = 0);
float paragraph_height(const char* words, float width);
void right_aligned(const char* words, ImU32 colour = palette::kText);
/// The heading's line stops `spare` short of the edge.
void heading(const char* words, float spare = 0);
void swatch(Rgb colour);

/// Calls `draw_row(index)` for those of `count` equally high rows that are scrolled into view.
template <class DrawRow>
void for_each_visible_row(size_t count, const DrawRow& draw_row) {
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(count));
  while (clipper.Step()) {
    for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) draw_row(index);
  }
}

/// Returns whether the pointer has been still for a moment. The window asks every frame.
bool pointer_rests();
/// Gives the last item a tooltip, unless `help` is null.
void tooltip(const char* help);

bool button(const char* label, const char* help, float width = 0, bool enabled = true);
bool coloured_button(const char* label, ImU32 fill, ImU32 ink, ImVec2 size = {});
enum class Icon { kReset, kClose, kFrame };
bool icon_button(Icon icon, const char* help, bool enabled = true);

/// Returns the width of one of `count` equal controls that fill the line.
float share_of_line(int count);
/// Draws buttons side by side, of which one is chosen. Returns the one that was clicked.
std::optional<size_t> segments(const char* id, Names names, size_t chosen, float width = 0);

/// Does the same with the look of tabs, for choosing what a panel shows.
std::optional<size_t> tabs(const char* id, Names names, size_t chosen, float width = 0);

/// Shows `shown`, and returns what the user typed over it once they are done.
std::optional<std::string> typed_box(const char* shown, float width, ImU32 colour = palette::kText);
/// Edits `value` as it is typed. Returns whether Enter was pressed.
bool text_field(const char* id, std::string& value, const char* hint, float width);

/// `pivot` is the share of the text's size that lies before `at`. The text shrinks to stay within the width.
void draw_text(ImDrawList& list, ImVec2 at, ImVec2 pivot, const char* words, ImU32 colour,
               Font font = Font::kBody, float most_width = FLT_MAX);
float width_of(const char* words, Font font);
/// Draws text on a dark plate, to lay over the image.
void draw_tag(ImDrawList& list, ImVec2 at, ImVec2 pivot, const char* words, ImU32 colour = palette::kText);

}  // namespace pixelrace
