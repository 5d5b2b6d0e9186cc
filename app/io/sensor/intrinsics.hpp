#pragma once

#include <string>

#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

/// `source` is "FX,FY,CX,CY", an Open3D JSON file or a ROS camera_info YAML file.
Intrinsics read_intrinsics(const std::string& source);

}  // namespace pixelrace
