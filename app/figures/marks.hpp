// These functions draw measurements and cuts where they lie in the cloud.
#pragma once

#include "app/figures/overlays.hpp"

namespace pixelrace {

/// Returns nothing for a place behind the camera.
std::optional<ImVec2> screen_place(const Overlay& overlay, const glm::dvec3& place);

/// Formats a part of a measurement, to two decimals or to four digits of the `whole`.
Label measured_label(double length, double whole, const std::optional<Unit>& unit);
void draw_measurements(ImDrawList& list, const Overlay& overlay);
void draw_clip_box(ImDrawList& list, const Overlay& overlay, const ClipBox& box);

/// Returns the height at which a profile's line is drawn on the cloud.
double height_of_plan(const Model& model);
void draw_profile_line(ImDrawList& list, const Overlay& overlay, const Section& section);

}  // namespace pixelrace
