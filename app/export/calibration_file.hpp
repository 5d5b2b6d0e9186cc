#pragma once

#include "app/io/files/output_file.hpp"
#include "render/model/model.hpp"

namespace pixelrace {

/// Whether the scene's camera came from one of KITTI's files and still has its lens, so that it can be saved
/// as one.
bool has_kitti_calibration(const Scene& scene);

/// Saves the scene's calibrated camera with its nudge: as KITTI's text if the name ends in .txt, and else as
/// Open3D's JSON. `size` is that of the picture. It never replaces a file that the scene reads.
fs::path save_calibration(const Scene& scene, const Model& model, Size size, const Destination& to);

}  // namespace pixelrace
