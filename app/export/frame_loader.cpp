#include "app/export/frame_loader.hpp"

#include "cuda/base/parallel.hpp"

namespace pixelrace {
namespace {

/// Whether nothing that is written depends on the points' colours or spacing, or on a sample of those that a
/// filter or a cut leaves.
bool shows_only_depths(const Scene& frame, const ExportRequest& request) {
  const bool is_plain = frame.depth_test == kAtomicTest && frame.lab == Lab() &&
                        frame.filtering == Filtering() && !frame.clip.cuts() && !frame.profile.line.given;
  return is_plain && frame.is_at_calibrated_camera() &&
         (request.picture.empty() ? request.has_maps() : frame.shows_photo() && frame.colours_by_depth());
}

/// Sorting and surveying a sweep in full takes several times as long as reading it.
ModelPtr load_for_depths(const Scene& frame, const ExportRequest& request, Progress& progress) {
  constexpr size_t kPointsToExplainAnEmptyMap = 256;
  LoadRequest load = load_request_for(frame);
  load.is_drawn_once = true;
  const CloudPtr cloud = load_cloud(load, request.resources, progress);
  if (cloud->has_field("withheld")) return prepare(cloud, ModelRequest(frame), progress);
  return prepare_for_depths(cloud, ModelRequest(frame),
                            request.picture.empty() ? kPointsToExplainAnEmptyMap : kPointsForTheSurvey,
                            progress);
}

}  // namespace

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
      const bool is_quick = frame.source.inputs != first_.source.inputs && shows_only_depths(frame, request_);
      ModelPtr model = is_quick ? load_for_depths(frame, request_, own)
                                : load_model(frame, first_, request_.resources, own).model;
      return Loaded{std::move(frame), std::move(model)};
    });
  }
  while (!jobs_.front().wait_for(std::chrono::milliseconds(20))) progress.check();
  Loaded loaded = jobs_.front().take();
  jobs_.pop_front();
  return loaded;
}

}  // namespace pixelrace
