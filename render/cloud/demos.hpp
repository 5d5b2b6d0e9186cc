#pragma once

#include "cuda/base/progress.hpp"
#include "render/cloud/point_cloud.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

size_t default_point_count(Demo demo);
PointCloud generate(Demo demo, size_t count, Progress& progress);

/// The side of the square that `count` points of terrain or forest cover, in metres.
double landscape_side(size_t count);

}  // namespace pixelrace
