#pragma once

#include "app/loading/load_cloud.hpp"

namespace pixelrace {

struct ScanTotals {
  Summary summary;
  /// The sums of the red, the green and the blue of all points.
  std::array<uint64_t, 3> colour_sums{};
  /// It is empty unless the inputs are point-cloud files.
  std::vector<std::pair<LayerName, Summary>> layers;
};

/// Reads every point and keeps none. Files in different coordinate systems get a warning.
ScanTotals total_up(LoadRequest request, Progress& progress);

}  // namespace pixelrace
