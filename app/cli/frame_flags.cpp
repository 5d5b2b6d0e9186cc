#include "app/cli/frame_flags.hpp"

#include "app/io/sensor/colmap.hpp"
#include "app/io/sensor/trajectory.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

void refuse_beside(const char* flag, std::initializer_list<std::string> others, const SceneOptions& options,
                   const ExportRequest& request) {
  for (const std::string& other : others) {
    const bool is_given = other == "frames"  ? request.frames > 0
                          : other == "poses" ? options.poses.has_value()
                                             : options.flags.contains(other);
    if (is_given)
      throw UsageError(fmt::format("{} and --{} contradict each other; give one of them", flag, other));
  }
}

/// A lens in a file counts unless a flag names another, and flags may change parts of it.
SequencePtr with_lens_flags(Sequence sequence, const SceneFlags& flags) {
  SceneFlags parts;
  for (const char* key : {"intrinsics-size", "skew", "distortion", "fisheye"}) {
    if (flags.contains(key)) parts[key] = flags.at(key);
  }
  for (SequenceFrame& frame : sequence.frames) {
    if (!frame.camera || !frame.camera->lens) continue;
    std::optional<Intrinsics>& lens = frame.camera->lens;
    if (flags.contains(kPinholeFlag)) lens = lens->pinhole();
    if (!parts.empty()) {
      Scene scene;
      set_lens(*lens, scene.camera);
      apply_flags(parts, {}, scene);
      lens = lens_of(scene.camera);
    }
    if (flags.contains("intrinsics") || flags.contains("fov")) lens.reset();
  }
  return std::make_shared<Sequence>(std::move(sequence));
}

/// `render SCENE --sequence` draws every frame of the scene's sequence, with the scene's look and nudge.
void take_stored_sequence(const SceneOptions& options, Invocation& invocation) {
  Scene& scene = invocation.scene;
  Progress unwatched;
  if (scene.sequence->frames.empty())
    list_frames(scene.sequence->sources, unwatched);  // It says what is gone.
  if (invocation.command != Command::kRender) return;
  refuse_beside("a sequence", {"frames", "poses"}, options, invocation.request);
  if (scene.shows_photo()) scene.size = {};
  invocation.request.sequence = scene.sequence;
}

}  // namespace

SequencePtr frames_of_poses(const SceneOptions& options, const Invocation& invocation) {
  const std::string& file = options.poses.value();
  refuse_beside("--poses", {"frames", "extrinsic", "eye", "view", "scale", "photo"}, options,
                invocation.request);
  const std::vector<CameraPose> poses = read_trajectory(file);
  if (poses.size() > kMostFrames)
    throw Error(fmt::format("{}: expected at most {} poses, found {}", file, kMostFrames, poses.size()));
  Sequence sequence;
  for (const CameraPose& pose : poses) {
    check_pose(pose, file);
    sequence.frames.push_back({.calibration = file, .camera = pose});
  }
  return with_lens_flags(std::move(sequence), options.flags);
}

void take_first_frame(SceneOptions& options, std::vector<std::string>& clouds, Invocation& invocation) {
  SceneFlags& flags = options.flags;
  Scene& scene = invocation.scene;
  ExportRequest& request = invocation.request;
  FrameSources sources = options.frames;
  if (flags.contains("photo")) sources.photos = flags["photo"];
  if (flags.contains("columns")) sources.columns = flags["columns"];
  const bool names_files = !clouds.empty() || !sources.calibration.empty() || !sources.photos.empty();
  if (sources.grouping == Grouping::kSequence && !names_files && scene.sequence != nullptr)
    return take_stored_sequence(options, invocation);
  const bool has_a_model = clouds.size() == 1 && colmap_model_of(clouds[0]);
  if (has_a_model && sources.calibration.empty() && !sources.photos.empty() && !flags.contains("extrinsic"))
    sources.calibration = clouds[0];
  const bool is_asked_for = !sources.calibration.empty() || !sources.camera.empty() ||
                            !sources.photos.empty() || sources.grouping == Grouping::kSequence;
  if (!is_asked_for && clouds.empty()) return;
  if (!sources.calibration.empty())
    refuse_beside("--calibration", {"poses", "extrinsic", "eye", "view"}, options, request);
  if (!sources.photos.empty()) refuse_beside("--photo", {"frames"}, options, request);
  const bool is_stored = !scene.source.inputs.empty();
  if (const std::optional<ColmapModel> model = colmap_model_of(sources.calibration);
      model && clouds.empty() && !is_stored && !flags.contains("demo"))
    clouds = {model->points};
  sources.clouds = clouds.empty() && !flags.contains("demo") ? scene.source.inputs : clouds;
  if (is_stored && sources.grouping == Grouping::kAuto) sources.grouping = Grouping::kMerged;

  Progress unwatched;
  const bool is_window = invocation.command == Command::kView;
  const SequencePtr sequence =
      with_lens_flags(is_window && !is_stored ? find_frames(sources, unwatched, invocation.warnings)
                                              : list_frames(sources, unwatched),
                      flags);
  const size_t count = sequence->frames.size();
  if (!is_window && count > 1) {
    if (options.wants_one_frame) {
      throw UsageError(
          fmt::format("that is {} frames, and render draws one. Draw each of pixelrace.frames, {}", count,
                      sequence->has_clouds() ? "or give merge=True" : "or name an image as camera"));
    }
    if (!is_asked_for) {
      throw UsageError(fmt::format(
          "these {} sweeps lie on top of one another. Give --sequence to draw a numbered frame of each, or "
          "--merge to draw them as one cloud",
          count));
    }
    refuse_beside("a sequence", {"frames", "poses"}, options, request);
    request.sequence = sequence;
  }
  if (!is_asked_for && count == 1 && !sequence->frames[0].camera) return;
  enter_sequence(sequence, 0, scene);
  const SequenceFrame& first = sequence->frames[0];
  if (!first.cloud.empty()) clouds = {first.cloud};
  if (!sources.photos.empty()) flags["photo"] = first.photo;
  if (!first.calibration.empty()) request.other_inputs.emplace_back(first.calibration);
}

}  // namespace pixelrace
