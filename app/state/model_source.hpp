#pragma once

#include "render/cloud/model.hpp"

namespace pixelrace {

/// A model, and the source that it was made from.
struct Loaded {
  Source source;
  /// Every point of a file, so that thinning it differently needs no second reading.
  std::shared_ptr<const PointCloud> whole;
  ModelPtr model;

  bool serves(const Scene& scene) const {
    return model != nullptr && source == scene.source && model->request == PaintRequest(scene);
  }
};

/// Reads or generates the scene's cloud, whole.
PointCloud read_source(const Scene& scene, Progress& progress);

/// Does only the work that `previous` has not done already.
Loaded load_model(const Scene& scene, const Loaded& previous, Progress& progress);

}  // namespace pixelrace
