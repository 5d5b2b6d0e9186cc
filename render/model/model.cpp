#include "render/model/model.hpp"

#include "render/cloud/layer_builder.hpp"

namespace pixelrace {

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

ModelPtr prepare(CloudPtr cloud, const PaintRequest& request, Progress& progress, const Model* earlier) {
  auto model = std::make_shared<Model>();
  model->cloud = std::move(cloud), model->request = request;
  const Cloud& own = *model->cloud;
  if (earlier != nullptr && earlier->cloud == model->cloud) {
    model->survey = earlier->survey, model->range_sample = earlier->range_sample;
  } else {
    std::vector<std::vector<PointId>> samples = sample_points(own, {kPointsForTheSurvey, kPointsForTheRange});
    model->survey = survey_cloud(own, samples[0]), model->range_sample = std::move(samples[1]);
  }
  model->paint = choose_paint(
      own, model->range_sample, request.colouring, model->up(request.up_axis),
      earlier != nullptr ? EarlierPaint{earlier->cloud.get(), &earlier->paint} : EarlierPaint(), progress);
  for (size_t tile = 0; tile < own.tiles.size(); ++tile)
    model->tiles.push_back(model->paint.apply(own, tile));
  return model;
}

CloudPtr build_cloud(PieceSource source, bool on_gpu, Progress& progress) {
  Workshop shop(on_gpu, progress);
  LayerBuilder builder(shop, 0, true);
  const auto memory = std::make_shared<Store>();
  builder.build(std::move(source), memory);
  shop.crew.finish();
  return std::make_shared<Cloud>(std::vector{builder.layer()}, memory);
}

}  // namespace pixelrace
