// Questions about what a camera sees, which the host answers without drawing a frame.
#pragma once

#include "render/camera/camera.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

/// The point that the exact image shows on a pixel. If the pixel is empty, that
/// of the closest covered pixel within `tolerance`.
std::optional<PointId> pick(const Model& model, const CameraView& camera_view, int x, int y, int tolerance);

constexpr uint64_t kNoRank = UINT64_MAX;

/// For each pixel, the Cloud::rank of its nearest shown point, or kNoRank. At equal depth the lowest rank
/// wins, so no colour has a say. It runs on the host's cores, and covers the pixels that an exact frame does.
Raster<uint64_t> nearest_ranks(const Model& model, const CameraView& camera_view, const Progress& progress);

/// Why a frame of a cloud covers no pixel.
const char* why_empty(const Model& model, const Camera& camera);

}  // namespace pixelrace
