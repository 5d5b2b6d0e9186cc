// These functions draw the bars and messages around the image and the panels.
#pragma once

#include "app/ui/context/ui.hpp"

namespace pixelrace {

void draw_menu_bar(Ui& ui);
/// Draws the dialog with the page of CUDA, the glossary and the keys.
void draw_help(Ui& ui);

float lesson_bar_height(const Ui& ui, float width);
void draw_lesson_bar(Ui& ui, const Area& area);

/// It is 0 unless the scene is a frame of a sequence.
float sequence_bar_height(const Ui& ui);
void draw_sequence_bar(Ui& ui, const Area& area);

void draw_status_bar(Ui& ui, const Area& area, double frames_per_second);
/// Draws the invitation to the course at the foot of `area`, while it is on offer.
void draw_invitation(Ui& ui, const Area& area);
/// Draws the notices over the top right of `area`.
void draw_notices(Ui& ui, const Area& area);

}  // namespace pixelrace
