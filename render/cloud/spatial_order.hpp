#pragma once

#include "cuda/base/progress.hpp"
#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

/// The cloud's indices, arranged so that each run of 64 and each run of 2048 is compact.
BigArray<uint32_t> spatial_order(const PointCloud& cloud, Progress& progress);

}  // namespace pixelrace
