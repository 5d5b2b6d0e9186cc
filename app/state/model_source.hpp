#pragma once

#include <future>
#include <mutex>

#include "app/loading/load_cloud.hpp"
#include "render/model/model.hpp"

namespace pixelrace {

/// A loaded model remembers the source that it was made from.
struct LoadedModel {
  Source source;
  ModelPtr model;

  bool is_complete() const { return model != nullptr && model->cloud->is_complete; }
  /// Returns whether the scene can be drawn from this model as it is.
  bool serves(const Scene& scene) const {
    return is_complete() && source == scene.source && model->request == ModelRequest(scene);
  }
};

/// A preview passes partly loaded models from the loading thread to the window. It is thread-safe.
class LoadPreview {
 public:
  explicit LoadPreview(const Scene& scene) : source(scene.source), request_(scene) {}

  const Source source;

  /// Returns the points that have loaded so far, or null.
  ModelPtr latest() const;
  /// Later previews use these colours and filters.
  void set_request(const ModelRequest& request);
  /// Waits for the load, and returns its cloud in the colours of `partial`. Throws if the load failed.
  ModelPtr wait_for_complete(const Model& partial, Progress& progress) const;

  // The loading thread uses these three.
  ModelRequest request() const;
  void publish(const CloudPtr& cloud, Progress& progress);
  std::promise<ModelPtr> result;

 private:
  mutable std::mutex mutex_;
  ModelRequest request_;
  ModelPtr latest_;
  std::shared_future<ModelPtr> complete_ = result.get_future();
};

LoadRequest load_request_for(const Scene& scene);

/// Loads the scene's model, and reuses as much of `previous` as it can.
LoadedModel load_model(const Scene& scene, const LoadedModel& previous, const LoadResources& resources,
                       Progress& progress, LoadPreview* preview = nullptr);

}  // namespace pixelrace
