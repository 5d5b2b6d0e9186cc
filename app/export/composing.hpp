// These functions turn a shot into a finished picture.
#pragma once

#include "app/export/drawing.hpp"
#include "app/export/shot.hpp"
#include "app/scene/lesson.hpp"

namespace pixelrace {

/// Magnifies the shot, and adds its legend and its panel. With `keeps_image`, no panel takes the image's
/// place, and a small image is enlarged to stand beside one.
Image composed(const Shot& shot, const OnUiThread& on_ui_thread, const Progress& progress,
               bool keeps_image = false);

/// Does the same under a step's words, at exactly `size`.
Image composed_slide(const Shot& shot, const Slide& slide, Size size, const OnUiThread& on_ui_thread,
                     const Progress& progress);

}  // namespace pixelrace
