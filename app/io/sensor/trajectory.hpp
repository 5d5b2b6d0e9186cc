#pragma once

#include <filesystem>

#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

struct CameraPose {
  /// World to camera, row by row, whichever direction the file has.
  std::array<double, 16> extrinsic{};
  /// Only Open3D's JSON has one.
  std::optional<Intrinsics> lens;
  /// For a message, such as "line 7".
  std::string place;
};

/// TUM, KITTI or Open3D's .log or JSON, told apart by their contents. There is one pose at least. A matrix is
/// not checked for being rigid.
std::vector<CameraPose> read_trajectory(const std::filesystem::path& path);

}  // namespace pixelrace
