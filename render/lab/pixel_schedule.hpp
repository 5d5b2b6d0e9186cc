#pragma once

#include "render/lab/inspection.hpp"

namespace pixelrace {

/// For a wrong pixel of the renderer's last frame: the schedule that made it if the race was simulated, and
/// otherwise, or if that cannot be told apart from the other pixels, one that breaks the same fragments.
std::optional<PixelSchedule> schedule_of(Renderer& renderer, const Inspection& pixel);

}  // namespace pixelrace
