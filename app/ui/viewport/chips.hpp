#pragma once

#include "app/ui/context/ui.hpp"

namespace pixelrace {

/// Draws a row of chips on the image, each of which turns off something that hides points. Returns its
/// height.
float draw_chips(Ui& ui, ImVec2 at, float width);

}  // namespace pixelrace
