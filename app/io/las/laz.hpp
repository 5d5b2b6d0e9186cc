#pragma once

#include "app/io/las/header.hpp"

namespace pixelrace {

/// False in a build without laz-perf.
bool laz_is_enabled();

PointCloud read_laz_points(const InputFile& file, const LasHeader& header, Progress& progress);

}  // namespace pixelrace
