#include "app/export/frame_loader.hpp"

#include "cuda/base/parallel.hpp"

namespace pixelrace {

FrameLoader::FrameLoader(Scene scene, const ModelPtr& model, const ExportRequest& request)
    : scene_(std::move(scene)), first_{scene_.source, model}, request_(request) {
  // A small cloud keeps only one core busy, and a large one takes them all and much memory.
  constexpr size_t kPointsAhead = 4'000'000;
  most_ahead_ = std::clamp<size_t>(kPointsAhead / (model->cloud->size() + 1), 1,
                                   std::min<size_t>(usable_cores() + 1, 8));
}

FrameLoader::Loaded FrameLoader::next(const Progress& progress) {
  for (; jobs_.size() <= most_ahead_ && started_ < request_.sequence->frames.size(); ++started_) {
    jobs_.emplace_back([this, index = started_](Progress& own) {
      Scene frame = scene_;
      take_frame(request_.sequence, index, frame);
      ModelPtr model = load_model(frame, first_, request_.resources, own).model;
      return Loaded{std::move(frame), std::move(model)};
    });
  }
  while (!jobs_.front().wait_for(std::chrono::milliseconds(20))) progress.check();
  Loaded loaded = jobs_.front().take();
  jobs_.pop_front();
  return loaded;
}

}  // namespace pixelrace
