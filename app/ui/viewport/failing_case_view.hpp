#pragma once

#include "app/ui/context/ui.hpp"

namespace pixelrace {

/// Draws the kernel's results, the right ones and their difference, in the picture's place.
void draw_failing_case(Ui& ui, const FailingCase& failing, const Area& area);

}  // namespace pixelrace
