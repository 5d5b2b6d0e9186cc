#pragma once

#include "app/io/crs/parts.hpp"
#include "app/io/files/output_file.hpp"
#include "app/io/writing/record_stream.hpp"

namespace pixelrace {

struct WrittenPoints {
  fs::path path;
  uint64_t points = 0;
  /// Whole sentences, on what the file could not hold as it was.
  std::vector<std::string> warnings;
};

/// Throws UsageError unless it ends in .las, .ply, .csv or, in a build with laz-perf, .laz.
void check_points_file_name(const fs::path& path);

/// Writes the chosen points, or all if `choose` is empty, in the order of the origins and their rows. The
/// file states `system`, with a LAS source's own records if they say the same. Throws Error or Cancelled.
WrittenPoints write_points(const Destination& to, std::span<const PointsOrigin> origins,
                           const PointChooser& choose, StatedSystem system, Progress& progress);

}  // namespace pixelrace
