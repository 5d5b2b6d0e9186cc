// KITTI's calibration files: object, tracking, odometry and raw.
#pragma once

#include "app/io/sensor/calibration.hpp"

namespace pixelrace {

constexpr int kKittiColourCamera = 2;
/// The two files of a raw recording's calibration.
constexpr const char *kKittiRawCameras = "calib_cam_to_cam.txt", *kKittiRawLidar = "calib_velo_to_cam.txt";

/// Gives the folder itself, unless it keeps its files one further down, as a raw recording does.
fs::path kitti_data_folder(const fs::path& folder);

/// The number in a name such as "2", "P2", "cam2" or "image_02".
std::optional<int> kitti_camera_named(std::string_view name);

/// The one file in `folder` that calibrates all frames, if it has such.
std::optional<fs::path> kitti_calibration_in(const fs::path& folder);

/// Whether the text has one of KITTI's matrices.
bool is_kitti_calibration(const std::string& text);

/// From the lidar to that camera's rectified image. A raw recording's other file is found beside `file`.
CameraPose read_kitti_camera(const fs::path& file, int camera);

/// The calibration again, with the lidar's pose changed so that the camera has this extrinsic matrix. A raw
/// recording's two files become one.
std::string kitti_text_with(const fs::path& file, int camera, const std::array<double, 16>& extrinsic);

}  // namespace pixelrace
