#pragma once

#include "app/io/las/header.hpp"
#include "app/io/records/reading.hpp"

namespace pixelrace {

/// False in a build without laz-perf.
bool laz_is_enabled();

Reading read_laz_points(const InputFile& file, const LasHeader& header, Progress& progress);

}  // namespace pixelrace
