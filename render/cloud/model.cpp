#include "render/cloud/model.hpp"

#include <glm/common.hpp>
#include <mutex>

#include "cuda/base/parallel.hpp"
#include "render/cloud/spatial_order.hpp"

namespace pixelrace {
namespace {

ModelPtr paint_and_pack(std::shared_ptr<Model> model, const PaintRequest& request, Progress& progress) {
  model->request = request;
  model->paint = choose_paint(*model->cloud, request.colouring, model->up(request.up_axis));
  model->packed = pack(*model->cloud, model->paint, model->order, progress);
  return model;
}

template <class T>
BigArray<T> select(const BigArray<T>& values, const std::vector<size_t>& indices) {
  BigArray<T> chosen(values.empty() ? 0 : indices.size());
  for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = values[indices[i]];
  return chosen;
}

}  // namespace

PaintRequest::PaintRequest(const Scene& scene) {
  if (scene.colouring.by == "depth") return;
  colouring = scene.colouring;
  up_axis = scene.camera.up_axis;
}

glm::dvec3 Model::up(UpAxis axis) const {
  if (axis == UpAxis::kAuto) return survey.up;
  glm::dvec3 unit{0};
  unit[(static_cast<int>(axis) - 1) % 3] = axis >= UpAxis::kMinusX ? -1 : 1;
  return unit;
}

ModelPtr prepare(std::shared_ptr<const PointCloud> cloud, const PaintRequest& request, Progress& progress) {
  auto model = std::make_shared<Model>();
  model->order = spatial_order(*cloud, progress);
  model->survey = survey_cloud(*cloud, model->order);
  model->cloud = std::move(cloud);
  return paint_and_pack(std::move(model), request, progress);
}

ModelPtr repaint(const Model& model, const PaintRequest& request, Progress& progress) {
  auto copy = std::make_shared<Model>();
  copy->cloud = model.cloud;
  copy->survey = model.survey;
  copy->order = model.order;
  return paint_and_pack(std::move(copy), request, progress);
}

PointCloud thinned(const PointCloud& cloud, size_t count) {
  const std::vector<size_t> indices = sample_indices(cloud.size(), count);
  PointCloud thin{.points = select(cloud.points, indices),
                  .origin = cloud.origin,
                  .scale = cloud.scale,
                  .remainders = select(cloud.remainders, indices),
                  .has_colour = cloud.has_colour,
                  .skipped = cloud.skipped,
                  .format = cloud.format,
                  .fingerprints = cloud.fingerprints,
                  .warnings = cloud.warnings,
                  .up = cloud.up,
                  .forward = cloud.forward,
                  .in_camera_frame = cloud.in_camera_frame,
                  .geographic = cloud.geographic,
                  .sensor = cloud.sensor};
  for (const Attribute& attribute : cloud.attributes) {
    std::visit(
        [&](const auto& values) {
          thin.attributes.push_back({attribute.name, select(values, indices)});
        },
        attribute.values);
  }
  update_bounds(thin);
  return thin;
}

void update_bounds(PointCloud& cloud) {
  if (cloud.size() == 0) return;
  cloud.min = cloud.max = cloud.position(0);
  std::mutex mutex;
  parallel_ranges(cloud.size(), 1 << 16, [&](size_t begin, size_t end) {
    glm::dvec3 low = cloud.position(begin), high = low;
    for (size_t i = begin; i < end; ++i) {
      low = glm::min(low, cloud.position(i));
      high = glm::max(high, cloud.position(i));
    }
    const std::lock_guard lock(mutex);
    cloud.min = glm::min(cloud.min, low);
    cloud.max = glm::max(cloud.max, high);
  });
}

}  // namespace pixelrace
