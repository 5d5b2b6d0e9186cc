#pragma once

#include "app/export/composing.hpp"
#include "render/buffers/array_picture.hpp"

namespace pixelrace {

/// Gives a whole array under its name and its legend: as a plot, or enlarged by whole steps if it is small.
Image composed(const ArrayPicture& picture, const std::string& name, const OnUiThread& on_ui_thread,
               const Progress& progress);

}  // namespace pixelrace
