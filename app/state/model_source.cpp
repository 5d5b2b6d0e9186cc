#include "app/state/model_source.hpp"

namespace pixelrace {

ModelPtr LoadPreview::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

void LoadPreview::set_request(const ModelRequest& request) {
  const std::lock_guard lock(mutex_);
  request_ = request;
}

ModelRequest LoadPreview::request() const {
  const std::lock_guard lock(mutex_);
  return request_;
}

void LoadPreview::publish(const CloudPtr& cloud, Progress& progress) {
  const ModelPtr before = latest();
  const ModelRequest wanted = request();
  if (before != nullptr && before->cloud == cloud && before->request == wanted) return;
  ModelPtr model = prepare(cloud, wanted, progress, before.get());
  const std::lock_guard lock(mutex_);
  latest_ = std::move(model);
}

ModelPtr LoadPreview::wait_for_complete(const Model& partial, Progress& progress) const {
  progress.begin("Waiting for the cloud", 1);
  const std::shared_future<ModelPtr> complete = complete_;
  while (complete.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) progress.check();
  return prepare(complete.get()->cloud, partial.request, progress, complete.get().get());
}

LoadRequest load_request_for(const Scene& scene) {
  const Source& source = scene.source;
  LoadRequest request{{source.inputs.begin(), source.inputs.end()},      source.columns, source.depth, {},
                      source.depth_scale.value_or(0, kDepthStepsAMetre), source.demo};
  if (source.points.given) request.points = static_cast<uint64_t>(source.points[0]);
  request.colour_by = scene.colouring.by;
  request.photo = source.photo;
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
  return request;
}

LoadedModel load_model(const Scene& scene, const LoadedModel& previous, const LoadResources& resources,
                       Progress& progress, LoadPreview* preview) try {
  if (previous.serves(scene)) return previous;
  if (previous.is_complete() && previous.source == scene.source)
    return {scene.source,
            prepare(previous.model->cloud, ModelRequest(scene), progress, previous.model.get())};
  LoadRequest request = load_request_for(scene);
  Source with_new_inputs = previous.source;
  with_new_inputs.inputs = scene.source.inputs;
  with_new_inputs.photo = scene.source.photo;
  if (previous.is_complete() && with_new_inputs == scene.source && !scene.source.points.given)
    request.earlier = previous.model->cloud;
  if (preview == nullptr)
    return {scene.source, prepare(load_cloud(request, resources, progress), ModelRequest(scene), progress)};
  const CloudPtr cloud = load_cloud(request, resources, progress,
                                    [&](const CloudPtr& part) { preview->publish(part, progress); });
  const ModelPtr model = prepare(cloud, preview->request(), progress, preview->latest().get());
  preview->result.set_value(model);
  return {scene.source, model};
} catch (...) {
  if (preview != nullptr) preview->result.set_exception(std::current_exception());
  throw;
}

}  // namespace pixelrace
