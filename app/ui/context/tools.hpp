// What keys, buttons and handles do to measurements and cuts.
#pragma once

#include "app/ui/context/ui.hpp"

namespace pixelrace {

/// Call it with an edit that hides or shows points. A camera that frames them by itself would jump.
void hold_view(Ui& ui);

void toggle_measuring(Ui& ui);
/// Begins a measurement, or ends the one that was begun.
void measure_at(Ui& ui, const glm::dvec3& place);
void copy_measurements(Ui& ui);

void turn_clip(Ui& ui, bool on);

/// Turns to the plan, for the line to be drawn on it.
void toggle_drawing_profile(Ui& ui);
/// The same as measure_at, for that line.
void draw_profile_at(Ui& ui, const glm::dvec3& place);
/// Goes between the profile and the view that it was entered from.
void show_profile(Ui& ui, bool from_the_side);
/// By whole widths, away from the eye.
void step_profile(Ui& ui, double steps);

/// Puts down whatever tool is in hand.
void end_tool(Ui& ui);

/// These hold the view, which would otherwise frame each cloud of the sequence anew.
void show_frame(Ui& ui, size_t index);
void play_frames(Ui& ui);

}  // namespace pixelrace
