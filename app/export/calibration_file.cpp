#include "app/export/calibration_file.hpp"

#include "app/io/files/strings.hpp"
#include "app/io/sensor/colmap.hpp"
#include "app/io/sensor/kitti.hpp"
#include "app/loading/frames/sequence.hpp"
#include "cuda/base/error.hpp"
#include "render/camera/camera.hpp"

namespace pixelrace {
namespace {

fs::path calibration_of(const Scene& scene) {
  const SequenceFrame* frame = frame_of(scene);
  return frame != nullptr ? frame->calibration : "";
}

Intrinsics lens_to_save(const Scene& scene, const Model& model, Size size) {
  if (!scene.camera.intrinsics.given || scene.camera.fov.given)
    return resolve_camera(scene.camera, model, size).lens;
  Intrinsics lens = lens_of(scene.camera);
  if (const auto& photo = model.cloud->photo; lens.width == 0 && photo != nullptr) {
    lens.width = photo->width;
    lens.height = photo->height;
  }
  return lens;
}

}  // namespace

bool has_kitti_calibration(const Scene& scene) {
  const fs::path file = calibration_of(scene);
  if (file.empty() || lower_extension(file) == ".json" || colmap_model_of(file)) return false;
  const std::optional<CameraPose>& read = frame_of(scene)->camera;
  return read && read->lens && read->lens->numbers() == scene.camera.intrinsics.values &&
         !scene.camera.has_distortion();
}

fs::path save_calibration(const Scene& scene, const Model& model, Size size, const Destination& to) {
  const bool is_kitti = lower_extension(to.path) == ".txt";
  if (is_kitti && !has_kitti_calibration(scene))
    throw UsageError("A .txt holds only KITTI's own lens, with no distortion. End the name in .json.");
  // The nudge would be applied twice if the file that it starts from changed.
  std::vector<fs::path> inputs{calibration_of(scene)};
  if (is_kitti) inputs.push_back(inputs[0].parent_path() / kKittiRawLidar);
  OutputCheck(inputs, to.if_taken).add({to.path, {"a calibration"}});
  const std::array<double, 16> extrinsic = nudged_extrinsic(scene.camera);
  return write_text(to, is_kitti
                            ? kitti_text_with(inputs[0], kitti_camera_of(scene.sequence->sources), extrinsic)
                            : open3d_parameters(lens_to_save(scene, model, size), extrinsic).dump(2) + "\n");
}

}  // namespace pixelrace
