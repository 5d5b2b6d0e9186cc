#include "app/cli/poses.hpp"

#include <fmt/format.h>

#include "cuda/base/error.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {

void take_poses(const std::filesystem::path& file, const SceneFlags& flags, ExportRequest& request) {
  for (const std::string other : {"frames", "extrinsic", "eye", "view", "scale"}) {
    if (other == "frames" ? request.frames > 0 : flags.contains(other))
      throw UsageError(fmt::format("--poses and --{} contradict each other; give one of them", other));
  }
  request.poses = read_trajectory(file);
  if (request.poses.size() > kMostFrames) {
    throw Error(fmt::format("{}: expected at most {} poses, found {}", file.string(), kMostFrames,
                            request.poses.size()));
  }
  request.frames = static_cast<int>(request.poses.size());
  Scene scene;
  for (CameraPose& pose : request.poses) {
    if (flags.contains("intrinsics") || flags.contains("fov")) pose.lens.reset();
    try {
      pose_camera(pose, scene.camera);
      validate(scene);
    } catch (const UsageError& error) {
      throw Error(fmt::format("{}: {}: {}", file.string(), pose.place, error.what()));
    }
  }
  if (!flags.contains("intrinsics-size")) return;
  apply_flags({{"intrinsics-size", flags.at("intrinsics-size")}}, {}, scene);
  for (CameraPose& pose : request.poses) {
    if (!pose.lens) continue;
    pose.lens->width = static_cast<int>(scene.camera.intrinsics_size.value_or(0, 0));
    pose.lens->height = static_cast<int>(scene.camera.intrinsics_size.value_or(1, 0));
  }
}

}  // namespace pixelrace
