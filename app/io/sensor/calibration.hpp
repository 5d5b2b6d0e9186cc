#pragma once

#include <glm/mat3x3.hpp>
#include <string>
#include <vector>

#include "app/io/files/input_file.hpp"
#include "app/io/files/json.hpp"
#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

struct CameraPose {
  /// World to camera, row by row, whichever direction the file has.
  std::array<double, 16> extrinsic{};
  /// Not every file gives a pose its own lens.
  std::optional<Intrinsics> lens;
  /// Where the file has the pose, such as "line 7", for messages.
  std::string place;
};

std::array<double, 16> extrinsic_of(const glm::dmat3& rotation, const glm::dvec3& shift);

/// The whole of a text file about cameras, with plain line ends. Fails for UTF-16.
std::string read_plain_text(const InputFile& file, size_t most_bytes = kMaxTextBytes);

/// The left 3x3 of a projection matrix, which has rows of 4.
std::vector<double> camera_matrix_in(const std::vector<double>& p);
/// `k` is a camera matrix by rows or by columns. A size of 0 is unknown.
Intrinsics lens_of_matrix(const InputFile& file, const std::vector<double>& k, double width, double height);

struct Calibration {
  /// It has neither skew nor distortion.
  Intrinsics lens;
  /// The file has an extrinsic matrix too.
  bool has_pose = false;
  /// What else it has that a pinhole camera cannot follow, such as "lens distortion".
  std::vector<std::string> beyond_a_pinhole;
  /// The lens with its skew and distortion, if those are all that a pinhole leaves out.
  std::optional<Intrinsics> whole_lens;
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

/// Open3D's PinholeCameraParameters. A lens that distorts adds "distortion" and "fisheye", which Open3D
/// passes over.
Json open3d_parameters(const Intrinsics& lens, const std::array<double, 16>& extrinsic);
/// Reads Open3D's PinholeCameraIntrinsic. `file` is where it came from, for messages.
Intrinsics open3d_lens(const InputFile& file, const Json& camera);
/// Reads the matrix of Open3D's PinholeCameraParameters: world to camera, row by row.
std::vector<double> open3d_extrinsic(const InputFile& file, const Json& parameters);

}  // namespace pixelrace
