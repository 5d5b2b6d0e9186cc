#pragma once

#include <memory>

#include "render/cloud/pieces.hpp"
#include "render/model/paint.hpp"
#include "render/model/survey.hpp"

namespace pixelrace {

/// The settings that decide a model's colours.
struct PaintRequest {
  Colouring colouring;
  UpAxis up_axis = UpAxis::kAuto;

  PaintRequest() = default;
  explicit PaintRequest(const Scene& scene);
  bool operator==(const PaintRequest&) const = default;
};

/// A cloud made ready to draw. It never changes, so threads and back ends can share it.
struct Model {
  CloudPtr cloud;
  Survey survey;
  /// The points that automatic colour ranges are taken from.
  std::vector<PointId> range_sample;
  PaintRequest request;
  Paint paint;
  /// The cloud's tiles with that paint, in host memory.
  std::vector<PaintedTile> tiles;

  glm::dvec3 up(UpAxis axis) const;
};

using ModelPtr = std::shared_ptr<const Model>;

/// Does only the work that `earlier` has not done: it may be of the same cloud, or of a part of it.
ModelPtr prepare(CloudPtr cloud, const PaintRequest& request, Progress& progress,
                 const Model* earlier = nullptr);

/// A cloud of one source, kept in memory.
CloudPtr build_cloud(PieceSource source, bool on_gpu, Progress& progress);

}  // namespace pixelrace
