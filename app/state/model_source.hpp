#pragma once

#include <future>
#include <mutex>

#include "app/loading/load_cloud.hpp"
#include "render/model/model.hpp"

namespace pixelrace {

/// A model, and the source that it was made from.
struct LoadedModel {
  Source source;
  ModelPtr model;

  bool is_complete() const { return model != nullptr && model->cloud->is_complete; }
  bool serves(const Scene& scene) const {
    return is_complete() && source == scene.source && model->request == ModelRequest(scene);
  }
};

/// Between a load and the window that shows it filling in. Any thread may use it.
class LoadPreview {
 public:
  explicit LoadPreview(const Scene& scene) : source(scene.source), request_(scene) {}

  const Source source;

  /// The points so far, or null.
  ModelPtr latest() const;
  /// In these colours from now on.
  void set_request(const ModelRequest& request);
  /// Waits for the load, and gives its cloud in the colours of `partial`. Throws what the load threw.
  ModelPtr wait_for_complete(const Model& partial, Progress& progress) const;

  // These are for the load.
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

/// Does only the work that `previous` has not done already.
LoadedModel load_model(const Scene& scene, const LoadedModel& previous, const LoadResources& resources,
                       Progress& progress, LoadPreview* preview = nullptr);

}  // namespace pixelrace
