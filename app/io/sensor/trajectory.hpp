#pragma once

#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

struct CameraPose {
  /// World to camera, row by row, whichever direction the file has.
  std::array<double, 16> extrinsic{};
  /// Only Open3D's JSON gives a pose its own lens.
  std::optional<Intrinsics> lens;
  /// Where the file has the pose, such as "line 7", for messages.
  std::string place;
};

/// TUM, KITTI or Open3D's .log or JSON, told apart by their contents. There is one pose at least. A matrix is
/// not checked for being rigid.
std::vector<CameraPose> read_trajectory(const fs::path& path);

}  // namespace pixelrace
