#pragma once

#include "render/camera/camera.hpp"

namespace pixelrace {

/// Why a frame of a cloud covers no pixel.
const char* why_empty(const Model& model, const Camera& camera);

}  // namespace pixelrace
