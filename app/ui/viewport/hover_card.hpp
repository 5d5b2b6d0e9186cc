#pragma once

#include "render/cloud/model.hpp"

namespace pixelrace {

/// Beside the pointer.
void draw_hover_card(const Model& model, size_t point);

}  // namespace pixelrace
