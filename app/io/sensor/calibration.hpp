#pragma once

#include <string>
#include <vector>

#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

struct Calibration {
  Intrinsics lens;
  /// The file has an extrinsic matrix too.
  bool has_pose = false;
  /// What else it says that a pinhole camera cannot follow.
  std::vector<std::string> warnings;
};

/// `source` is "FX,FY,CX,CY", an Open3D JSON file or a ROS camera_info YAML file.
Calibration read_calibration(const std::string& source);

struct Pose {
  /// World to camera, row by row.
  std::vector<double> matrix;
  /// The file has intrinsics too.
  bool has_lens = false;
};

/// From a text file of 16 numbers, or Open3D's camera parameters.
Pose read_pose(const std::string& file);

}  // namespace pixelrace
