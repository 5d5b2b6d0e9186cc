#pragma once

#include <string>
#include <vector>

#include "cuda/base/progress.hpp"

namespace pixelrace {

/// Whether the files are sweeps that each have their sensor at the origin, and so lie on top of one another.
/// It goes by a few points from a few of them. `columns` is the list of --columns.
bool are_overlapping_sweeps(const std::vector<std::string>& files, const std::string& columns,
                            const Progress& progress);

}  // namespace pixelrace
