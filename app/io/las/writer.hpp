#pragma once

#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

/// LAS 1.2, point format 2, for a cloud stored in whole grid steps. It is for the benchmark's scratch files,
/// and replaces any file.
void write_las(const fs::path& path, const PointCloud& cloud);

}  // namespace pixelrace
