#pragma once

#include <string>
#include <vector>

#include "app/io/files/input_file.hpp"
#include "app/io/files/json.hpp"
#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

struct Calibration {
  Intrinsics lens;
  /// The file has an extrinsic matrix too.
  bool has_pose = false;
  /// What else it has that a pinhole camera cannot follow, such as "lens distortion".
  std::vector<std::string> beyond_a_pinhole;
};

/// `source` is "FX,FY,CX,CY", or a file: a bare matrix, Open3D JSON or ROS camera_info YAML.
Calibration read_calibration(const std::string& source);

/// Throws UsageError if part of the calibration would be left out. `cure` is how the user agrees to that.
void require_pinhole(const Calibration& calibration, const std::string& source, std::string_view cure);

struct Pose {
  /// World to camera, row by row.
  std::vector<double> matrix;
  /// The file has intrinsics too.
  bool has_lens = false;
};

/// From a text file of a 4x4 or 3x4 matrix, or Open3D's camera parameters.
Pose read_pose(const std::string& file);

/// Reads Open3D's PinholeCameraIntrinsic. `file` is where it came from, for messages.
Intrinsics open3d_lens(const InputFile& file, const Json& camera);
/// Reads the matrix of Open3D's PinholeCameraParameters: world to camera, row by row.
std::vector<double> open3d_extrinsic(const InputFile& file, const Json& parameters);

}  // namespace pixelrace
