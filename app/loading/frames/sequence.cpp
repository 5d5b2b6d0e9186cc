#include "app/loading/frames/sequence.hpp"

#include "cuda/base/error.hpp"
#include "render/scene/edits.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

/// Whether the scene's distortion is another than its frame's file has.
bool has_typed_distortion(const Scene& scene) {
  const std::optional<CameraPose>& read = scene.sequence->frames.at(scene.frame).camera;
  const Intrinsics own = lens_of(scene.camera);
  return read && read->lens &&
         (own.distortion != read->lens->distortion || own.is_fisheye != read->lens->is_fisheye);
}

}  // namespace

const SequenceFrame* frame_of(const Scene& scene) {
  if (scene.sequence == nullptr || scene.sequence->frames.empty()) return nullptr;
  return &scene.sequence->frames.at(scene.frame);
}

size_t frame_count_of(const Scene& scene) {
  const size_t count = scene.is_cloud() && scene.sequence != nullptr ? scene.sequence->frames.size() : 0;
  return count > 1 ? count : 0;
}

void check_pose(const CameraPose& pose, const std::string& file) try {
  CameraSettings camera;
  pose_camera(pose, camera);
  validate(camera);
} catch (const UsageError& error) {
  throw Error(fmt::format("{}: {}: {}", file, pose.place, error.what()));
}

void set_lens(const Intrinsics& lens, CameraSettings& camera) {
  camera.intrinsics = Auto<4>::of(lens.numbers());
  camera.intrinsics_size = {{1.0 * lens.width, 1.0 * lens.height}, lens.width > 0 && lens.height > 0};
  camera.skew = lens.skew;
  camera.distortion = {lens.distortion, lens.distorts()};
  camera.is_fisheye = lens.is_fisheye;
}

Intrinsics lens_of(const CameraSettings& camera) {
  const auto& [fx, fy, cx, cy] = camera.intrinsics.values;
  Intrinsics lens{fx,
                  fy,
                  cx,
                  cy,
                  static_cast<int>(camera.intrinsics_size.value_or(0, 0)),
                  static_cast<int>(camera.intrinsics_size.value_or(1, 0)),
                  camera.skew};
  if (camera.distortion.given) lens.distortion = camera.distortion.values;
  lens.is_fisheye = camera.is_fisheye;
  return lens;
}

void pose_camera(const CameraPose& pose, CameraSettings& camera) {
  if (!camera.is_calibrated()) forget_pose(camera);
  camera.extrinsic = Auto<16>::of(pose.extrinsic);
  if (!pose.lens) return;
  set_lens(*pose.lens, camera);
  camera.fov = {};
}

void take_frame(const SequencePtr& sequence, size_t index, Scene& scene) {
  const SequenceFrame& frame = sequence->frames.at(index);
  const Source before = scene.source;
  const CameraSettings camera = scene.camera;
  const bool keeps_distortion = scene.sequence == sequence && has_typed_distortion(scene);
  scene.sequence = sequence;
  scene.frame = index;
  if (!frame.cloud.empty()) scene.source.inputs = {frame.cloud};
  if (!frame.photo.empty()) scene.source.photo = frame.photo;
  if (scene.source != before) scene.fingerprints.clear();
  if (frame.camera && (scene.camera.is_calibrated() || frame.cloud.empty()))
    pose_camera(*frame.camera, scene.camera);
  if (!keeps_distortion) return;
  scene.camera.distortion = camera.distortion;
  scene.camera.is_fisheye = camera.is_fisheye;
}

void enter_sequence(const SequencePtr& sequence, size_t index, Scene& scene) {
  const SequenceFrame& frame = sequence->frames.at(index);
  // The usual map is lost among a photograph's own greens and greys.
  if (!frame.photo.empty() && scene.source.photo.empty() && scene.colouring.map == Colouring().map &&
      (scene.colouring.by == "auto" || scene.colouring.by == "depth"))
    scene.colouring.map = ColourMap::kSpectrum;
  if (frame.camera) pose_camera(*frame.camera, scene.camera);
  take_frame(sequence, index, scene);
  if (sequence->frames.size() == 1 && !frame.camera) scene.sequence = nullptr;
}

}  // namespace pixelrace
