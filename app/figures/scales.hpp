// A scale bar, a plan's title block and a profile's axes let a reader take lengths from a picture.
#pragma once

#include "app/figures/overlays.hpp"

namespace pixelrace {

/// Draws the bar at the bottom, in the middle. The view must be orthographic.
void draw_scale_bar(ImDrawList& list, const Overlay& overlay);

/// Both return the part of the image that they leave free.
Area draw_title_block(ImDrawList& list, const Overlay& overlay);
Area draw_profile_axes(ImDrawList& list, const Overlay& overlay);

/// Returns whether some of the shown points lie beyond the image's edges.
bool crops(const Camera& camera, const Model& model);

/// Returns whether the picture is of a profile, and the camera looks straight at it.
bool faces_profile(const Model& model, const Camera& camera);
/// Returns the width of the profile's axis of heights.
float profile_gutter();

}  // namespace pixelrace
