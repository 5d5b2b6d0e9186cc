#include "render/scene/validation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/base/error.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "render/core/coordinate_system.hpp"
#include "render/core/image.hpp"
#include "render/scene/settings.hpp"

namespace pixelrace {
namespace {

void check_value(const Setting& setting) {
  if (const auto* numbers = std::get_if<Setting::Numbers>(&setting.field)) {
    if (numbers->given == nullptr || *numbers->given)
      check_numbers(setting, {numbers->values, numbers->count});
  } else if (const auto* whole = std::get_if<int64_t*>(&setting.field)) {
    check_numbers(setting, std::array{static_cast<double>(**whole)});
  } else if (const auto* choice = std::get_if<Setting::Choice>(&setting.field)) {
    if (*choice->index >= choice->names.size()) throw UsageError("expected one of its names");
  }
}

void check_values(const SettingList& settings) {
  for (const Setting& setting : settings) check_setting(setting.key, [&] { check_value(setting); });
}

void check_lens(const char* key, const Auto<4>& intrinsics) {
  if (intrinsics.given && (intrinsics[0] == 0 || intrinsics[1] == 0))
    throw UsageError(fmt::format("{}: the focal lengths fx and fy must not be zero", key));
}

void check_cuts(const Clip& clip, const Profile& profile) {
  for (size_t axis = 0; axis < 3 && clip.min.given && clip.max.given; ++axis) {
    if (clip.min[axis] > clip.max[axis])
      throw UsageError(fmt::format("clip-min is above clip-max in {}", "xyz"[axis]));
  }
  const Auto<4>& line = profile.line;
  if (line.given && !(std::hypot(line[2] - line[0], line[3] - line[1]) > 1e-30))
    throw UsageError("profile: its two ends are the same point");
}

void check_unit(const char* key, const std::string& name) {
  if (name.empty() || name == "auto" || unit_named(name)) return;
  std::string names;
  for (const Unit& unit : common_units()) names += (names.empty() ? "" : ", ") + unit.name;
  throw UsageError(fmt::format("{}: expected a unit of length, such as {}; found \"{}\"", key, names, name));
}

void check_extrinsic(const std::array<double, 16>& m) {
  if (m[12] != 0 || m[13] != 0 || m[14] != 0 || m[15] != 1) {
    throw UsageError(
        "extrinsic: expected the last row to be 0,0,0,1; give the matrix row by row, not by columns");
  }
  const glm::dvec3 right(m[0], m[1], m[2]), down(m[4], m[5], m[6]), forward(m[8], m[9], m[10]);
  const bool rigid = glm::length(glm::cross(right, down) - forward) < 0.02 &&
                     std::fabs(glm::length(right) - 1) < 0.01 && std::fabs(glm::length(down) - 1) < 0.01 &&
                     std::fabs(glm::dot(right, down)) < 0.01;
  if (!rigid)
    throw UsageError("extrinsic: expected a rotation in the top left 3x3, found a scale, shear or mirror");
}

void check_kernel_request(const Scene& scene) {
  const KernelRequest& kernel = scene.kernel;
  if (kernel.text.size() > emu::kMaxJoinedBytes)
    throw UsageError(fmt::format("kernel-text: it is past the limit of {} MiB", emu::kMaxJoinedBytes >> 20));
  if ((kernel.text.empty() || kernel.task->has_picture()) && scene.draws_with(kOwnTest))
    throw UsageError(
        "the depth test yours needs a kernel of the zbuffer task, such as that of --kernel FILE");
  if (scene.kind == SceneKind::kTask && !scene.draws_task())
    throw UsageError("the scene called task needs a task, such as that of --task NAME");
  const Stepping& steps = scene.lab.stepping;
  check_setting("step-fragments", [&] { steps.fragments.value(); });
  check_setting("step-threads", [&] { steps.threads.value(); });
  check_setting("step-moves", [&] { steps.moves.value(); });
  kernel.task->validate(kernel, steps);
  if (scene.studied_task() != kernel.task && !scene.is_program())
    scene.studied_task()->validate(kernel, steps);
}

void check_schedule(std::string_view schedule, size_t threads) {
  const auto is_move = [threads](char move) {
    return move == 'w' || static_cast<size_t>(move - '0') < threads;
  };
  if (!std::all_of(schedule.begin(), schedule.end(), is_move)) {
    throw UsageError(
        fmt::format("schedule: expected only the moves 0 to {} and w, found \"{}\"", threads - 1, schedule));
  }
}

struct Condition {
  std::string_view key;
  bool (*holds)(const Scene&);
  const char* otherwise;
};

constexpr const char* kNeedsCloud = "it applies to a cloud only";
constexpr bool is_cloud(const Scene& scene) { return scene.kind == SceneKind::kCloud; }
constexpr const char* kNeedsListing = "no kernel is on show";
bool shows_a_listing(const Scene& scene) {
  return scene.panel() == LabPanel::kSource || scene.panel() == LabPanel::kStepper;
}
constexpr const char* kNeedsPlan = "the picture is no --plan";
bool is_plan(const Scene& scene) { return scene.camera.plan.is_on; }
bool is_orthographic(const Scene& scene) { return scene.is_orthographic(); }
constexpr const char* kNeedsLens = "an orthographic view has no lens";
bool is_perspective(const Scene& scene) { return !scene.is_orthographic(); }

bool wipes(const Scene& scene) { return scene.lab.view == LabView::kWipe; }
bool has_five_threads(const Scene& scene) {
  return scene.lab.panel == LabPanel::kStepper || scene.lab.panel == LabPanel::kHistogram;
}

// clang-format off
constexpr auto kConditions = std::to_array<Condition>({
    {"time", [](const Scene& s) { return s.is_animated(); }, "this scene does not move"},
    {"magnify-at", [](const Scene& s) { return s.presentation.magnify > 1; }, "nothing is magnified"},
    {"legend", [](const Scene& s) { return s.is_cloud() || s.draws_task(); }, kNeedsCloud},
    {"axes", is_cloud, kNeedsCloud},
    {"supersample", is_cloud, kNeedsCloud},
    {"supersample", [](const Scene& s) { return s.supersample() == s.presentation.supersample; },
     "the race lab's views and panels count the image's own pixels"},
    {"line-width", [](const Scene& s) { return std::get<Line::Settings>(s.pixel_settings).method == Line::Method::kSmooth; },
     "only a smooth line has a width"},
    {"depth-intrinsics", [](const Scene& s) { return !s.source.depth.empty(); }, "there is no depth image"},
    {"photo", [](const Scene& s) { return s.shows_photo(); }, "the view is not that of a calibrated camera"},
    {"photo-opacity", [](const Scene& s) { return s.shows_photo(); }, "no photograph is on show"},
    {"skew", is_perspective, kNeedsLens},
    {"skew", [](const Scene& s) { return s.camera.intrinsics.given && !s.camera.fov.given; }, "there are no intrinsics"},
    {"distortion", is_perspective, kNeedsLens},
    {"fisheye", is_perspective, kNeedsLens},
    {"nudge", [](const Scene& s) { return s.camera.is_calibrated(); }, "the camera is not calibrated"},
    {"ortho-zoom", is_orthographic, "the projection is perspective"},
    {"scale-bar", is_orthographic, "a perspective view has no one scale"},
    {"stretch", [](const Scene& s) { return !is_plan(s); }, "a plan has one scale"},
    {"scale", is_plan, kNeedsPlan},
    {"dpi", is_plan, kNeedsPlan},
    {"paper", is_plan, kNeedsPlan},
    {"clip-turn", [](const Scene& s) { return s.clip.exists(); }, "there is no clip box"},
    {"profile-width", [](const Scene& s) { return s.profile.line.given; }, "there is no profile"},
    {"edl-strength", [](const Scene& s) { return s.look.shading != Shading::kNone; }, "shading is off"},
    {"quality", [](const Scene& s) { return s.look.quality == Quality::kExact || s.blends(s.depth_test) || (wipes(s) && s.blends(s.lab.wipe_with)); },
     "high quality needs the atomic depth test, a lens without distortion, and a view other than faults"},
    {"wipe", wipes, "no wipe is on show"},
    {"wipe-with", wipes, "no wipe is on show"},
    {"inspect", [](const Scene& s) { return s.lab.panel == LabPanel::kInspector; }, "the inspector is not on show"},
    {"depths", has_five_threads, "neither the stepper nor the histogram is on show"},
    {"schedule", [](const Scene& s) { return s.lab.panel == LabPanel::kStepper; }, "the stepper is not on show"},
    {"overlay", [](const Scene& s) { return s.has_pixel_threads(); }, "it needs a task with a thread for each pixel"},
    {"lines", shows_a_listing, kNeedsListing},
    {"comments", shows_a_listing, kNeedsListing},
    {"values", [](const Scene& s) { return s.kind == SceneKind::kTask; }, "only the scene called task takes them"}});
// clang-format on

}  // namespace

void check_numbers(const Setting& setting, std::span<const double> values) {
  const bool whole = setting.whole || std::holds_alternative<int64_t*>(setting.field);
  for (const double value : values) {
    if (!(value >= setting.range.min && value <= setting.range.max) ||
        (whole && value != std::floor(value))) {
      throw UsageError(fmt::format("expected a {}number from {} to {}, found {}", whole ? "whole " : "",
                                   setting.range.min, setting.range.max, value));
    }
  }
}

void check_size(Size size) {
  if (size.width < 1 || size.height < 1 || size.width > kMaxImageSide || size.height > kMaxImageSide ||
      int64_t{size.width} * size.height > kMaxImagePixels) {
    throw UsageError(
        fmt::format("an image of {}x{} is past the limits: 1 to {} pixels a side, and 2^28 ({}) in all",
                    size.width, size.height, kMaxImageSide, kMaxImagePixels));
  }
}

void check_line_of_sight(const glm::dvec3& line_of_sight, const Auto<3>& up) {
  const double distance = glm::length(line_of_sight);
  if (distance == 0) throw UsageError("eye and target are the same point, so the camera looks nowhere");
  if (up.given &&
      !(glm::length(glm::cross(line_of_sight / distance, to_vector(up))) > 1e-9 * glm::length(to_vector(up))))
    throw UsageError("up: expected a direction across the line of sight, found one along it");
}

void check_camera(const CameraSettings& camera) {
  check_lens("intrinsics", camera.intrinsics);
  const auto past_a_fisheyes = std::span(camera.distortion.values).subspan(kFisheyeCoefficients);
  if (camera.is_fisheye && camera.distortion.given &&
      std::ranges::count(past_a_fisheyes, 0) < std::ssize(past_a_fisheyes))
    throw UsageError("distortion: expected the 4 coefficients of a fisheye, found more");
  if (camera.is_calibrated()) check_extrinsic(camera.extrinsic.values);
  if (camera.eye.given && camera.target.given) {
    const glm::dvec3 stretch = camera.stretch.given ? to_vector(camera.stretch) : glm::dvec3(1);
    check_line_of_sight((to_vector(camera.target) - to_vector(camera.eye)) * stretch, camera.up);
  }
}

void validate(CameraSettings camera) {
  check_values(describe(camera));
  check_camera(camera);
}

void validate(const Scene& scene) {
  Scene copy = scene;  // a description can write to its scene
  check_values(describe(copy));
  if (scene.size.given) check_size(scene.size_or({}));
  check_camera(scene.camera);
  check_lens("depth-intrinsics", scene.source.depth_intrinsics);
  check_schedule(scene.lab.schedule, scene.lab.depths.size());
  check_kernel_request(scene);
  check_cuts(scene.clip, scene.profile);
  check_unit("unit", scene.units.all);
  check_unit("vertical-unit", scene.units.vertical);
  if (scene.camera.plan.is_on && scene.profile.cuts())
    throw UsageError(
        "a plan and the view of a profile contradict each other; --no-profile-view draws its line on the "
        "plan");
  for (Viewpoint& viewpoint : copy.viewpoints) {
    try {
      check_values(describe(viewpoint));
      check_camera(viewpoint.camera);
      check_cuts(viewpoint.clip.value_or(Clip()), viewpoint.profile.value_or(Profile()));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("viewpoint \"{}\": {}", viewpoint.name, error.what()));
    }
  }
}

const char* why_ignored(const Scene& scene, const Setting& setting) {
  const std::string_view group = setting.group;
  const Names kernels = Names(PixelKernels::kSceneNames).first(std::variant_size_v<PixelKernel>);
  if (std::find(kernels.begin(), kernels.end(), group) != kernels.end()) {
    if (group != scene.name()) return "it belongs to another scene";
  } else if (group != "picture" && !scene.is_cloud()) {
    const std::string_view key = setting.key;
    const bool suits_a_task = group == "kernel" || group == "stepper" || key == "seed" ||
                              (key == "panel" && shows_a_listing(scene)) ||
                              (key == "show" && scene.lab.view == LabView::kFaults);
    if (!scene.draws_task() || !suits_a_task) return kNeedsCloud;
  }
  if (group == "stepper" && scene.lab.panel != LabPanel::kStepper) return "the stepper is not on show";
  for (const Condition& condition : kConditions) {
    if (condition.key == setting.key && !condition.holds(scene)) return condition.otherwise;
  }
  return nullptr;
}

}  // namespace pixelrace
