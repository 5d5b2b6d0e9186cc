#include "app/cli/scene_flags.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "app/scene/camera_files.hpp"
#include "app/scene/setting_text.hpp"
#include "cuda/base/error.hpp"
#include "render/lab/five_threads.hpp"
#include "render/scene/edits.hpp"
#include "render/scene/settings.hpp"

namespace pixelrace {
namespace {

void refuse_together(const SceneFlags& flags, const char* one, const char* other) {
  if (flags.contains(one) && flags.contains(other)) {
    throw UsageError(fmt::format("--{} and --{} contradict each other; give one of them", one, other));
  }
}

void give_way(const SceneFlags& flags, Scene& scene) {
  CameraSettings& camera = scene.camera;
  if (flags.contains("view") || flags.contains("extrinsic")) forget_pose(camera);
  if (flags.contains("eye")) camera.extrinsic = {};
  if (flags.contains("up-axis")) camera.up = {};
  if (flags.contains("intrinsics")) camera.fov = {};
  if (flags.contains("point-size")) scene.look.world_size = {};
  if (flags.contains("colour-by")) scene.colouring.range = {};
  if (flags.contains("demo")) {
    scene.kind = SceneKind::kCloud;
    scene.source = {};
  }
}

void check_scene(const Scene& scene) {
  if (scene.size.given) check_size(scene.size_or({}));
  const Look& look = scene.look;
  for (size_t axis = 0; axis < 3 && look.clip_min.given && look.clip_max.given; ++axis) {
    if (look.clip_min[axis] > look.clip_max[axis])
      throw UsageError(fmt::format("--clip-min is above --clip-max in {}", "xyz"[axis]));
  }
  [[maybe_unused]] const Stepper valid(to_depths(scene.lab.depths), false, scene.lab.schedule);
}

}  // namespace

void apply_flag(const Setting& setting, const std::string& text) {
  try {
    parse_setting(setting, text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", setting.key, error.what()));
  }
}

void apply_flags(const SceneFlags& flags, const std::vector<std::string>& clouds, Scene& scene) {
  refuse_together(flags, "extrinsic", "eye");
  refuse_together(flags, "extrinsic", "view");
  refuse_together(flags, "eye", "view");
  if (flags.contains("demo") && !clouds.empty())
    throw UsageError("--demo and an INPUT contradict each other; give one of them");
  give_way(flags, scene);
  if (!clouds.empty()) {
    scene.kind = SceneKind::kCloud;
    scene.source.inputs = clouds;
  }
  CameraSettings& camera = scene.camera;
  for (const Setting& setting : describe(scene)) {
    const auto flag = flags.find(setting.key);
    if (flag == flags.end()) continue;
    const auto& [key, text] = *flag;
    Auto<2> unused_size;
    if (key == "intrinsics") {
      read_camera_intrinsics(text, camera.intrinsics, camera.intrinsics_size);
    } else if (key == "depth-intrinsics") {
      read_camera_intrinsics(text, scene.source.depth_intrinsics, unused_size);
    } else if (key == "extrinsic" && text != "auto" && !parse_numbers(text) &&
               (text.find(',') == std::string::npos || std::filesystem::exists(text))) {
      assign_numbers(setting, read_extrinsic(text));
    } else {
      apply_flag(setting, text);
    }
  }
  if (flags.contains("show") && !flags.contains("wipe-with")) contrast_wipe(scene);
  // From here on the view's camera can change without moving the points.
  if (!scene.source.depth.empty() && !scene.source.depth_intrinsics.given)
    scene.source.depth_intrinsics = camera.intrinsics;
  check_scene(scene);
}

}  // namespace pixelrace
