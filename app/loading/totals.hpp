#pragma once

#include "app/loading/load_cloud.hpp"
#include "render/model/tallies.hpp"

namespace pixelrace {

struct Totals {
  Summary summary;
  /// The sums of the red, the green and the blue of all points.
  std::array<uint64_t, 3> colour_sums{};
  CategoryCounts classes;
  /// The ground that the points cover, in the square of the unit of x and y, or of metres if those are
  /// degrees. It is 0 if it cannot be told, as where z is not up.
  double area = 0;
};

struct ScanTotals : Totals {
  /// It is empty unless the inputs are point-cloud files.
  std::vector<std::pair<LayerName, Totals>> layers;
};

/// Reads every point and keeps none. Files in different coordinate systems get a warning.
ScanTotals total_up(LoadRequest request, Progress& progress);

}  // namespace pixelrace
