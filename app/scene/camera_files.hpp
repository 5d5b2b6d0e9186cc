#pragma once

#include <string>

#include "render/scene/scene.hpp"

namespace pixelrace {

/// Takes "auto", four numbers or a calibration file, which may also give the image size.
void read_camera_intrinsics(const std::string& text, Auto<4>& intrinsics, Auto<2>& size);

/// The 16 numbers, row by row, of a text file or of Open3D's camera parameters.
std::vector<double> read_extrinsic(const std::string& file);

}  // namespace pixelrace
