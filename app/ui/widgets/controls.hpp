// Only the window has these controls. Those that pictures show too are in app/figures/style.
#pragma once

#include "app/figures/style/widgets.hpp"

namespace pixelrace {

/// Begins a modal window, which shows while `open` is true. Call end_dialog() only if this returns true. If
/// its height changes, give `most_height`, which keeps its top in place.
bool begin_dialog(const char* title, bool open, float width, float most_height = 0);
void end_dialog(bool open);

/// Begins a window over the image that takes the size of its contents. ImGui::End() ends it. `pivot` is the
/// share of its size that lies before `at`.
void begin_floating(const char* id, ImVec2 at, ImVec2 pivot, ImVec2 padding, ImGuiWindowFlags flags = 0);

/// Flags and reports have a few terms that the window puts more plainly. Any other comes back as it is.
const char* plain_word_for(const char* term);

/// Draws a name and its value side by side.
void fact(const char* name, const char* value);

/// Draws a selectable row that shows any text as it is.
bool list_item(int id, const char* words, bool selected, ImU32 colour = palette::kText, float width = 0);

/// Draws text as high as a control, and cut off at `width`. Returns whether it was clicked.
bool clipped_text(const char* words, float width, ImU32 colour);
/// Returns whether the button at the end of its line was pressed.
bool heading_with_button(const char* words, const char* label, const char* help);
/// Draws a disc of the colour, or a ring for none.
bool tint_button(std::optional<Rgb> tint, const char* help);

/// Draws a track with a knob at `fraction`. Returns whether it is being dragged.
bool slider(double& fraction, float width, bool dim);

/// Draws a highlighted button, such as a dialog's main one.
bool accent_button(const char* label, float width);

}  // namespace pixelrace
