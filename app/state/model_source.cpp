#include "app/state/model_source.hpp"

#include <fmt/ranges.h>

#include "app/io/load_cloud.hpp"
#include "cuda/base/error.hpp"
#include "render/cloud/demos.hpp"

namespace pixelrace {

PointCloud read_source(const Scene& scene, Progress& progress) {
  const Source& source = scene.source;
  if (source.inputs.empty()) {
    if (!source.depth.empty()) throw UsageError("--depth needs the colour image as INPUT");
    const double count = source.points.value_or(0, static_cast<double>(default_point_count(source.demo)));
    return generate(source.demo, static_cast<size_t>(count), progress);
  }
  LoadRequest request{
      {source.inputs.begin(), source.inputs.end()}, source.columns, source.depth, {}, source.depth_scale};
  const Auto<4>& lens = source.depth_intrinsics.given ? source.depth_intrinsics : scene.camera.intrinsics;
  const Auto<2> calibrated = scene.views_through_sensor() ? scene.camera.intrinsics_size : Auto<2>();
  if (lens.given) {
    request.intrinsics = {lens[0],
                          lens[1],
                          lens[2],
                          lens[3],
                          static_cast<int>(calibrated.value_or(0, 0)),
                          static_cast<int>(calibrated.value_or(1, 0))};
  }
  return load_cloud(request, progress);
}

Loaded load_model(const Scene& scene, const Loaded& previous, Progress& progress) {
  if (previous.serves(scene)) return previous;
  const Source& source = scene.source;
  if (previous.model != nullptr && previous.source == source) {
    return {source, previous.whole, repaint(*previous.model, PaintRequest(scene), progress)};
  }
  Source unthinned = previous.source;
  unthinned.points = source.points;
  const bool is_file = !source.inputs.empty();
  auto whole = is_file && previous.whole != nullptr && unthinned == source
                   ? previous.whole
                   : std::make_shared<PointCloud>(read_source(scene, progress));
  auto cloud = whole;
  if (source.points.given && source.points[0] < static_cast<double>(whole->size())) {
    cloud = std::make_shared<PointCloud>(thinned(*whole, static_cast<size_t>(source.points[0])));
  }
  return {source, std::move(whole), prepare(std::move(cloud), PaintRequest(scene), progress)};
}

}  // namespace pixelrace
