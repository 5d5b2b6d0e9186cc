// The workbench's way through the frames of a sequence, and back to a calibrated camera.
#include "app/io/sensor/colmap.hpp"
#include "app/state/workbench/workbench.hpp"

namespace pixelrace {
namespace {

/// Most lidars turn ten times a second.
constexpr std::chrono::milliseconds kFramePeriod(100);

}  // namespace

void Workbench::go_to_frame(size_t index) {
  if (index < frame_count()) wanted_frame_ = index;
}

void Workbench::play_or_pause() {
  if (std::exchange(next_frame_at_, {}) || frame_count() == 0) return;
  if (wanted_frame() + 1 == frame_count()) go_to_frame(0);
  next_frame_at_ = Clock::now();
}

void Workbench::stop_frames() {
  frame_job_.cancel();
  wanted_frame_.reset();
  next_frame_at_.reset();
}

void Workbench::finish_frame() {
  try {
    std::optional<LoadedFrame> frame = frame_job_.poll();
    if (!frame || frame->sequence != scene.sequence) return;
    end_loading();
    take_frame(frame->sequence, frame->index, scene);
    loaded_ = std::move(frame->loaded);
    if (frame->sequence->has_clouds()) {
      for (const std::string& warning : model()->cloud->warnings) notices.warn(warning);
    }
  } catch (const std::exception& error) {
    notices.fail(error);
    stop_frames();
  }
}

void Workbench::update_frames() {
  if (scene.is_at_calibrated_camera()) calibrated_camera_ = scene.camera;
  if (frame_count() == 0 || pending_scene_) return stop_frames();
  if (fallback_) return;  // The first frame is still on its way.
  finish_frame();
  if (frame_job_.is_running()) return;
  if (wanted_frame_ == scene.frame) wanted_frame_.reset();
  // Play skips no frame, however long one takes to draw.
  const Clock::time_point now = Clock::now();
  if (next_frame_at_ && now >= *next_frame_at_ && !wanted_frame_ && drawn_scene_ &&
      drawn_scene_->frame == scene.frame) {
    next_frame_at_ = std::max(*next_frame_at_ + kFramePeriod, now);
    go_to_frame(scene.frame + 1);
    if (!wanted_frame_) next_frame_at_.reset();
  }
  if (!wanted_frame_) return;
  Scene next = scene;
  take_frame(scene.sequence, *wanted_frame_, next);
  frame_job_.start([next, previous = loaded_, resources = resources](Progress& progress) {
    return LoadedFrame{next.sequence, next.frame, load_model(next, previous, resources, progress)};
  });
}

Workbench::Opened Workbench::with_frames_changed(const Scene& open, const FrameSources& changes,
                                                 Progress& progress) {
  FrameSources sources =
      open.sequence != nullptr ? open.sequence->sources : FrameSources{.photos = open.source.photo};
  if (sources.grouping != Grouping::kSequence) {
    sources.clouds = open.source.inputs;
    sources.grouping = Grouping::kMerged;
  }
  if (changes.grouping != Grouping::kAuto) sources = {sources.clouds, changes.grouping};
  // Another calibration takes the place of a model's images, and only the photograph on show stays.
  if (!changes.calibration.empty() && colmap_model_of(sources.calibration)) {
    sources.camera.clear();
    sources.photos = colmap_model_of(changes.calibration) ? sources.photos : open.source.photo;
  }
  if (!changes.photos.empty()) sources.photos = changes.photos;
  if (!changes.calibration.empty()) sources.calibration = changes.calibration;
  Opened opened;
  opened.sequence = std::make_shared<Sequence>(find_frames(sources, progress, opened.warnings));
  return opened;
}

void Workbench::change_frames(const FrameSources& changes) {
  open_job_.start(
      [changes, open = scene](Progress& progress) { return with_frames_changed(open, changes, progress); });
}

void Workbench::show_changed_frames(const SequencePtr& sequence) {
  Scene next = scene;
  const size_t index = sequence->frames.size() == frame_count() ? scene.frame : 0;
  const SequenceFrame& frame = sequence->frames[index];
  next.source.photo.clear();
  next.fingerprints.clear();
  if (frame.cloud.empty()) next.source.inputs = sequence->sources.clouds;
  if (frame.camera) {
    const bool is_same =
        scene.sequence != nullptr && scene.sequence->sources.calibration == sequence->sources.calibration;
    next.camera = {.up_axis = scene.camera.up_axis,
                   .nudge = is_same ? scene.camera.nudge : CameraSettings().nudge};
    next.profile.is_on = false;
    next.size = {};
  }
  enter_sequence(sequence, index, next);
  if (!frame.photo.empty() && !next.shows_photo())
    notices.info("The photograph shows once its camera's calibration is open too");
  show(next);
}

bool Workbench::has_left_camera() const {
  if (!scene.is_cloud() || scene.is_at_calibrated_camera()) return false;
  const SequenceFrame* frame = frame_of(scene);
  return calibrated_camera_ || (frame != nullptr && frame->camera);
}

void Workbench::return_to_camera() {
  CameraSettings& camera = scene.camera;
  camera = calibrated_camera_.value_or(CameraSettings{.up_axis = camera.up_axis, .nudge = camera.nudge});
  if (scene.profile.line.given) scene.profile.is_on = false;
  if (frame_of(scene) == nullptr) return;
  const SequencePtr sequence = scene.sequence;
  calibrated_camera_ ? take_frame(sequence, scene.frame, scene)
                     : enter_sequence(sequence, scene.frame, scene);
}

}  // namespace pixelrace
