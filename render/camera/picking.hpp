#pragma once

#include "render/camera/camera.hpp"

namespace pixelrace {

/// The point that the exact image shows on a pixel. If the pixel is empty, that
/// of the closest covered pixel within `tolerance`.
std::optional<PointId> pick(const Model& model, const CameraView& sight, int x, int y, int tolerance);

}  // namespace pixelrace
