#include "app/cli/scene_flags.hpp"

#include <fmt/format.h>

#include "app/io/files/strings.hpp"
#include "app/io/sensor/calibration.hpp"
#include "app/io/sensor/rgbd.hpp"
#include "app/loading/frames/sequence.hpp"
#include "app/scene/setting_text.hpp"
#include "cuda/base/error.hpp"
#include "render/scene/edits.hpp"
#include "render/scene/settings.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

void refuse_together(const SceneFlags& flags, const char* one, const char* other) {
  if (flags.contains(one) && flags.contains(other)) {
    throw UsageError(fmt::format("--{} and --{} contradict each other; give one of them", one, other));
  }
}

bool has_any(const SceneFlags& flags, std::initializer_list<const char*> keys) {
  return std::ranges::any_of(keys, [&](const char* key) { return flags.contains(key); });
}

void give_way(const SceneFlags& flags, Scene& scene) {
  CameraSettings& camera = scene.camera;
  if (flags.contains("view") || flags.contains("extrinsic")) forget_pose(camera);
  if (flags.contains("eye")) camera.extrinsic = {};
  if (flags.contains("up-axis")) camera.up = {};
  if (flags.contains("intrinsics")) camera.fov = {};
  if (flags.contains("point-size")) scene.look.world_size = {};
  if (flags.contains("colour-by")) scene.colouring.range = {};
  if (flags.contains("clip-min") || flags.contains("clip-max")) scene.clip.is_on = true;
  if (flags.contains("profile") || flags.contains("profile-view")) {
    forget_pose(camera);
    camera.ortho_zoom = 1;
    camera.plan.is_on = false;
    scene.profile.is_on = true;
  }
  if (has_any(flags, {"unit", "vertical-unit"})) camera.stretch = {};
  if (has_any(flags, {"plan"}) ? flags.at("plan") == "on"
                               : camera.plan.is_on && has_any(flags, {"scale", "dpi", "paper", "size"})) {
    // A plan is laid out afresh: about the same middle, if it was one already.
    const Auto<3> middle = camera.plan.is_on ? camera.target : Auto<3>();
    forget_pose(camera);
    camera.target = middle;
    camera.ortho_zoom = 1;
    camera.stretch = {};
    scene.size = {};
    scene.profile.is_on = false;
  }
  if (flags.contains("demo")) {
    scene.kind = SceneKind::kCloud;
    scene.source = {};
    if (scene.sequence != nullptr && !scene.sequence->sources.clouds.empty()) scene.sequence = nullptr;
  }
}

bool names_a_pose_file(const std::string& text) {
  return text != "auto" && !parse_numbers(text) && (text.find(',') == std::string::npos || fs::exists(text));
}

/// Nothing for "auto". An RGB-D frame is lifted only through a pinhole.
std::optional<Intrinsics> read_lens(const SceneFlags& flags, const std::string& text, bool is_of_a_frame,
                                    std::vector<std::string>& files_read) {
  if (text == "auto") return std::nullopt;
  const Calibration calibration = read_calibration(text);
  files_read.push_back(text);
  if (flags.contains(kPinholeFlag)) return calibration.lens;
  if (calibration.whole_lens && !is_of_a_frame) return calibration.whole_lens;
  require_pinhole(calibration, text, "give --pinhole");
  return calibration.lens;
}

void apply_camera_or_plain_flag(const SceneFlags& flags, const Setting& setting, Scene& scene,
                                std::vector<std::string>& files_read) {
  const std::string_view key = setting.key;
  const std::string& text = flags.at(setting.key);
  if (key == "intrinsics") {
    const bool is_of_a_frame = !scene.source.depth.empty() && !scene.source.depth_intrinsics.given;
    const std::optional<Intrinsics> lens = read_lens(flags, text, is_of_a_frame, files_read);
    set_lens(lens.value_or(Intrinsics()), scene.camera);
    scene.camera.intrinsics.given = lens.has_value();
  } else if (key == "depth-intrinsics") {
    const std::optional<Intrinsics> lens = read_lens(flags, text, true, files_read);
    scene.source.depth_intrinsics = {lens.value_or(Intrinsics()).numbers(), lens.has_value()};
    if (lens && !scene.source.depth.empty() && !scene.source.inputs.empty())
      check_calibrated_size(*lens, scene.source.inputs[0], scene.source.depth);
  } else if (key == "extrinsic" && names_a_pose_file(text)) {
    assign_numbers(setting, read_pose(text).matrix);
    files_read.push_back(text);
  } else if (auto rows = key == "extrinsic" ? parse_numbers(text) : std::nullopt;
             rows && rows->size() == 12) {
    rows->insert(rows->end(), {0, 0, 0, 1});
    assign_numbers(setting, *rows);
  } else {
    apply_flag(setting, text);
  }
}

}  // namespace

void apply_flag(const Setting& setting, const std::string& text) {
  try {
    parse_setting(setting, text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", setting.key, error.what()));
  }
}

void add_other_half(SceneFlags& flags) {
  // An RGB-D frame's points are in its camera's space, whatever that camera's pose in the world.
  const bool views_a_frame = flags.contains("depth") && !flags.contains("depth-intrinsics");
  if (views_a_frame) return;
  const auto lens = flags.find("intrinsics"), pose = flags.find("extrinsic");
  if (lens != flags.end() && lens->second != "auto" &&
      !has_any(flags, {"extrinsic", "eye", "view", "plan", "profile"}) &&
      read_calibration(lens->second).has_pose)
    flags["extrinsic"] = lens->second;
  if (pose != flags.end() && !has_any(flags, {"intrinsics", "fov"}) && names_a_pose_file(pose->second) &&
      read_pose(pose->second).has_lens)
    flags["intrinsics"] = pose->second;
}

std::vector<std::string> apply_flags(const SceneFlags& flags, const std::vector<std::string>& clouds,
                                     Scene& scene) {
  refuse_together(flags, "extrinsic", "eye");
  refuse_together(flags, "extrinsic", "view");
  refuse_together(flags, "eye", "view");
  for (const char* pose : {"eye", "extrinsic"}) refuse_together(flags, "scale", pose);
  if (flags.contains("demo") && !clouds.empty())
    throw UsageError("--demo and an INPUT contradict each other; give one of them");
  give_way(flags, scene);
  if (!clouds.empty()) {
    scene.kind = SceneKind::kCloud;
    scene.source.inputs = clouds;
  }
  std::vector<std::string> files_read;
  for (const Setting& setting : describe(scene)) {
    if (flags.contains(setting.key)) apply_camera_or_plain_flag(flags, setting, scene, files_read);
  }
  scene.kernel.choose_task_by_grid();
  if (flags.contains("show") && !flags.contains("wipe-with")) contrast_wipe(scene);
  // From here on the view's camera can change without moving the points.
  if (!scene.source.depth.empty() && !scene.source.depth_intrinsics.given)
    scene.source.depth_intrinsics = scene.camera.intrinsics;
  validate(scene);
  return files_read;
}

void require_whole_camera(const SceneFlags& flags, const Scene& scene) {
  const CameraSettings& camera = scene.camera;
  if (flags.contains("photo") && !scene.source.photo.empty() && !camera.is_calibrated()) {
    throw UsageError(
        "--photo needs the camera that took it: give --calibration, or --intrinsics and --extrinsic");
  }
  if (!flags.contains("intrinsics") || !camera.intrinsics.given || !scene.is_cloud() ||
      scene.views_through_sensor())
    return;
  const bool has_pose = camera.eye.given || camera.target.given || camera.extrinsic.given ||
                        flags.contains("view") || camera.plan.is_on || scene.profile.cuts() ||
                        !scene.source.depth.empty();
  if (!has_pose) {
    throw UsageError(
        "--intrinsics needs the camera's pose: give --extrinsic, --poses or --eye. For points that are in "
        "the camera's own space, give --extrinsic 1,0,0,0,0,1,0,0,0,0,1,0; to frame the cloud, --view auto");
  }
  require_size_of_lens("--intrinsics", scene);
}

void require_size_of_lens(const char* flag, const Scene& scene) {
  const CameraSettings& camera = scene.camera;
  if (scene.size.given || !camera.intrinsics.given || camera.intrinsics_size.given || camera.plan.is_on ||
      scene.shows_photo())
    return;
  throw UsageError(
      fmt::format("{} names no image size, which cx and cy belong to: give --size WxH, or --photo", flag));
}

std::vector<std::string> ignored_settings(const SceneFlags& flags, Scene scene) {
  Scene standard;
  const SettingList settings = describe(scene), defaults = describe(standard);
  std::vector<std::string> warnings;
  for (size_t i = 0; i < settings.size(); ++i) {
    const std::string key = settings[i].key;
    // A stored scene holds every setting, most of them idle. These two promise a better picture.
    const bool is_asked_for =
        flags.contains(key) || (scene.is_cloud() && (key == "quality" || key == "supersample"));
    const char* reason =
        is_asked_for && !same_value(settings[i], defaults[i]) ? why_ignored(scene, settings[i]) : nullptr;
    if (reason != nullptr) warnings.push_back(fmt::format("--{} is ignored: {}", key, reason));
  }
  return warnings;
}

}  // namespace pixelrace
