#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cuda/base/progress.hpp"
#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

struct LoadRequest {
  /// Several files form one cloud, in their shared coordinates.
  std::vector<std::filesystem::path> inputs;
  /// The --columns list for text files, or empty.
  std::string columns;
  /// Where given, the one input is the colour image of an RGB-D pair.
  std::filesystem::path depth;
  std::optional<Intrinsics> intrinsics;
  double depth_scale = 1000;
  bool operator==(const LoadRequest&) const = default;
};

/// Throws Error, UsageError or Cancelled.
PointCloud load_cloud(const LoadRequest& request, Progress& progress);

}  // namespace pixelrace
