#pragma once

#include "app/io/files/input_file.hpp"
#include "cuda/base/progress.hpp"
#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

/// Some sensors give the largest value where others give 0.
inline bool is_a_reading(uint16_t depth) { return depth != 0 && depth != UINT16_MAX; }

/// The images may differ in size but not in shape, and `camera` may be for either. So is the `sensor` of the
/// result.
PointCloud read_rgbd(const InputFile& colour_file, const InputFile& depth_file, Intrinsics camera,
                     double depth_scale, Progress& progress);

/// Throws Error if `camera` was calibrated for the size of neither image.
void check_calibrated_size(const Intrinsics& camera, const InputFile& colour_file,
                           const InputFile& depth_file);

}  // namespace pixelrace
