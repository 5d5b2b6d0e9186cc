#pragma once

#include <ostream>

#include "app/io/writing/las_plan.hpp"
#include "app/io/writing/source.hpp"

namespace pixelrace {

/// LAS or LAZ. The header is written last, so the stream must be able to seek. Returns the number of points.
uint64_t output_las(std::ostream& out, std::span<const RecordSource> sources, LasPlan plan,
                    std::vector<std::string>& warnings, Progress& progress);

/// Binary PLY, from sources that have been surveyed. Returns the number of points.
uint64_t output_ply(std::ostream& out, std::span<const RecordSource> sources, const StatedSystem& system,
                    std::vector<std::string>& warnings, Progress& progress);

/// The same as CSV, with a header.
uint64_t output_csv(std::ostream& out, std::span<const RecordSource> sources, const StatedSystem& system,
                    std::vector<std::string>& warnings, Progress& progress);

}  // namespace pixelrace
