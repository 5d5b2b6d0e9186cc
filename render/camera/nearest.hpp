#pragma once

#include "render/camera/camera.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

constexpr uint64_t kNoRank = UINT64_MAX;

/// For each pixel, the Cloud::rank of its nearest shown point, or kNoRank. At equal depth the lowest rank
/// wins, so no colour has a say. It runs on the host's cores, and covers the pixels that an exact frame does.
Raster<uint64_t> nearest_ranks(const Model& model, const CameraView& sight, const Progress& progress);

}  // namespace pixelrace
