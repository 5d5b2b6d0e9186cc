// The cameras and the images of a COLMAP model, as text or in binary.
#pragma once

#include "app/io/sensor/calibration.hpp"
#include "cuda/base/progress.hpp"

namespace pixelrace {

struct ColmapModel {
  /// The file of points need not exist.
  fs::path cameras, images, points;
};

/// Binary files count before text, as they do in COLMAP.
std::optional<ColmapModel> colmap_model_in(const fs::path& folder);
/// `path` is a file of a model, its folder, or a project that has it in sparse or sparse/0.
std::optional<ColmapModel> colmap_model_of(const fs::path& path);

struct ColmapImage {
  uint32_t id = 0;
  /// The photograph's path within the folder of images.
  std::string name;
  CameraPose camera;
};

/// There is one at least, and they are in order of name.
std::vector<ColmapImage> read_colmap_images(const ColmapModel& model, const Progress& progress);

}  // namespace pixelrace
