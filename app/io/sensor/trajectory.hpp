#pragma once

#include "app/io/sensor/calibration.hpp"

namespace pixelrace {

/// TUM, KITTI or Open3D's .log or JSON, told apart by their contents. There is one pose at least. A matrix is
/// not checked for being rigid.
std::vector<CameraPose> read_trajectory(const fs::path& path);

}  // namespace pixelrace
