#pragma once

#include "cuda/base/progress.hpp"
#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

/// One cloud of all the parts' points in order. Each part is freed as soon as it has been copied.
PointCloud merge_clouds(std::vector<PointCloud> parts, Progress& progress);

}  // namespace pixelrace
