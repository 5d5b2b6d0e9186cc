#pragma once

#include <list>

#include "app/export/request.hpp"
#include "app/state/job.hpp"
#include "app/state/model_source.hpp"

namespace pixelrace {

/// Gives the frames of a request's sequence in order. It loads a few ahead, while one is drawn and written.
class FrameLoader {
 public:
  struct Loaded {
    Scene scene;
    ModelPtr model;
  };

  /// `model` is that of `scene`. The request must outlive the loader.
  FrameLoader(Scene scene, const ModelPtr& model, const ExportRequest& request);

  /// Throws what the frame's load threw.
  Loaded next(const Progress& progress);

 private:
  Scene scene_;
  LoadedModel first_;
  const ExportRequest& request_;
  size_t started_ = 0, most_ahead_ = 1;
  std::list<Job<Loaded>> jobs_;
};

}  // namespace pixelrace
