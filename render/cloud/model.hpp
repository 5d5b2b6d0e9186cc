#pragma once

#include <memory>

#include "render/cloud/packing.hpp"
#include "render/cloud/survey.hpp"

namespace pixelrace {

/// The settings that are baked into a model's colours.
struct PaintRequest {
  Colouring colouring;
  UpAxis up_axis = UpAxis::kAuto;

  PaintRequest() = default;
  explicit PaintRequest(const Scene& scene);
  bool operator==(const PaintRequest&) const = default;
};

/// A cloud made ready to draw. It never changes, so threads and back ends can share it.
struct Model {
  std::shared_ptr<const PointCloud> cloud;
  Survey survey;
  PaintRequest request;
  Paint paint;
  /// The index in `cloud` of each packed point.
  BigArray<uint32_t> order;
  PackedCloud packed;

  glm::dvec3 up(UpAxis axis) const;
  Point painted_point(size_t index) const {
    Point point = cloud->points[index];
    point.colour = paint(*cloud, index);
    return point;
  }
};

using ModelPtr = std::shared_ptr<const Model>;

ModelPtr prepare(std::shared_ptr<const PointCloud> cloud, const PaintRequest& request, Progress& progress);
/// The same cloud in other colours, without sorting it again.
ModelPtr repaint(const Model& model, const PaintRequest& request, Progress& progress);

/// `count` points, evenly spread through the cloud.
PointCloud thinned(const PointCloud& cloud, size_t count);
/// Sets `min` and `max` from the points.
void update_bounds(PointCloud& cloud);

}  // namespace pixelrace
