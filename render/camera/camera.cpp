#include "render/camera/camera.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "cuda/base/error.hpp"
#include "render/core/round_numbers.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

/// Whether an RGB-D frame is seen through a lens other than the one that took it.
bool is_second_camera(const CameraSettings& settings, const Intrinsics& sensor) {
  return settings.intrinsics.given && settings.intrinsics.values != sensor.numbers();
}

Intrinsics fitted_lens(const CameraSettings& settings, const Model& model, Size size) {
  std::optional<Intrinsics> pinhole = model.cloud->sensor;
  if (pinhole && (pinhole->width == 0 || pinhole->height == 0)) {
    pinhole->width = size.width;
    pinhole->height = size.height;
  }
  if (settings.intrinsics.given) {
    const auto& [fx, fy, cx, cy] = settings.intrinsics.values;
    const Image* photo = model.cloud->photo.get();
    const Size known = photo != nullptr ? Size{photo->width, photo->height}
                       : pinhole && !is_second_camera(settings, *pinhole)
                           ? Size{pinhole->width, pinhole->height}
                           : size;
    pinhole = {fx,
               fy,
               cx,
               cy,
               static_cast<int>(settings.intrinsics_size.value_or(0, known.width)),
               static_cast<int>(settings.intrinsics_size.value_or(1, known.height)),
               settings.skew};
  }
  const double middle_x = (size.width - 1) / 2.0, middle_y = (size.height - 1) / 2.0;
  if (settings.fov.given || !pinhole) {
    const double focal =
        size.height / 2.0 / std::tan(glm::radians(settings.fov.value_or(0, kDefaultFov)) / 2);
    return {focal, focal, middle_x, middle_y, size.width, size.height};
  }
  // The calibrated image is fitted into this one, about the middle.
  const double scale = std::min(static_cast<double>(size.width) / pinhole->width,
                                static_cast<double>(size.height) / pinhole->height);
  return {pinhole->fx * scale,
          pinhole->fy * scale,
          middle_x + (pinhole->cx - (pinhole->width - 1) / 2.0) * scale,
          middle_y + (pinhole->cy - (pinhole->height - 1) / 2.0) * scale,
          size.width,
          size.height,
          pinhole->skew * scale};
}

Intrinsics perspective_lens(const CameraSettings& settings, const Model& model, Size size,
                            bool is_flat = false) {
  Intrinsics lens = fitted_lens(settings, model, size);
  if (is_flat) lens.skew = 0;
  if (is_flat || !settings.has_distortion()) return lens;
  if (settings.distortion.given) lens.distortion = settings.distortion.values;
  lens.is_fisheye = settings.is_fisheye;
  return lens;
}

void check_photo(const CameraSettings& settings, const Image* photo) {
  const Auto<2>& size = settings.intrinsics_size;
  if (photo == nullptr || !settings.intrinsics.given) return;
  if (size.given && !have_one_shape(size[0], size[1], photo->width, photo->height)) {
    throw UsageError(
        fmt::format("the camera was calibrated for an image of {}x{}, but the photograph is {}x{}", size[0],
                    size[1], photo->width, photo->height));
  }
  // A photograph that was scaled moves the principal point off its middle on both axes alike.
  const double cx = settings.intrinsics[2], cy = settings.intrinsics[3];
  const auto [least, most] = std::minmax({cx / photo->width, cy / photo->height});
  if (size.given || (least < 0.7 && most > 0.3)) return;
  throw UsageError(
      fmt::format("the lens's principal point, {:g},{:g}, is far from the middle of this {}x{} photograph, "
                  "which may have been scaled. Give the size that was calibrated as --intrinsics-size",
                  cx, cy, photo->width, photo->height));
}

glm::dvec3 pivot_of(const CameraSettings& settings, const Model& model) {
  return settings.target.given ? to_vector(settings.target) : model.framed.centre();
}

void aim(Camera& camera, const glm::dvec3& forward, const CameraSettings& settings) {
  check_line_of_sight(forward, settings.up);
  camera.forward = forward;
  glm::dvec3 right = glm::cross(forward, settings.up.given ? to_vector(settings.up) : camera.sky);
  if (!settings.up.given && glm::length(right) < 1e-9) right = glm::cross(forward, Compass(camera.sky).north);
  camera.right = glm::normalize(right);
  camera.down = glm::cross(forward, camera.right);
}

void apply_extrinsic(Camera& camera, const std::array<double, 16>& m) {
  camera.right = {m[0], m[1], m[2]};
  camera.down = {m[4], m[5], m[6]};
  camera.forward = {m[8], m[9], m[10]};
  const glm::dmat3 rotation = glm::transpose(glm::dmat3(camera.right, camera.down, camera.forward));
  // The true inverse, so that a rotation typed to a few digits is still applied exactly as given.
  camera.eye = glm::inverse(rotation) * -glm::dvec3(m[3], m[7], m[11]) / camera.stretch;
}

glm::dvec3 framing_direction(const CameraSettings& settings, const Model& model, const glm::dvec3& sky) {
  const Compass compass(sky);
  if (settings.preset == Preset::kTop) return -sky;
  if (settings.preset == Preset::kFront) return compass.north;
  if (settings.preset == Preset::kSide) return -compass.east;
  if (settings.up.given) return Compass(sky).three_quarter_view();
  return sky == model.survey.up ? model.survey.forward : compass.three_quarter_view();
}

/// The share of the image that a cloud is framed in; and the same clear of axes and a legend, and over a
/// title block.
constexpr glm::dvec2 kFill{0.92, 0.92}, kFillOfAProfile{0.82, 0.55}, kFillOfAPlan{0.86, 0.78};

/// Frames the places. With `recentre` the camera may also move sideways, which gives a tighter fit.
void back_away(Camera& camera, const glm::dvec3& pivot, const std::vector<glm::dvec3>& places,
               const Intrinsics& lens, bool recentre, const glm::dvec2& fill = kFill) {
  constexpr double kHuge = std::numeric_limits<double>::max();
  const glm::dvec2 half_view =
      glm::abs(glm::dvec2(fill.x * lens.width / 2 / lens.fx, fill.y * lens.height / 2 / lens.fy));
  // The middle of the image is off the axis where the principal point is off centre.
  const glm::dvec2 off_axis(((lens.width - 1) / 2.0 - lens.cx) / lens.fx,
                            ((lens.height - 1) / 2.0 - lens.cy) / lens.fy);
  const glm::dvec2 middle = recentre ? off_axis : glm::dvec2(0);
  const double widening = camera.orthographic ? 0 : 1;
  camera.eye = pivot;
  glm::dvec2 high(-kHuge), low(kHuge);
  double radius = 0, nearest = 0;
  for (const glm::dvec3& place : places) {
    const glm::dvec3 p = camera.to_camera_space(place);
    high = glm::max(high, glm::dvec2(p) - (middle + half_view) * (widening * p.z));
    low = glm::min(low, glm::dvec2(p) - (middle - half_view) * (widening * p.z));
    radius = std::max(radius, glm::length(p));
    nearest = std::min(nearest, p.z);
  }
  camera.distance = 1;
  glm::dvec2 shift(0);
  if (radius > 0) {
    if (recentre) shift = (high + low) / 2.0;
    const glm::dvec2 needed = glm::max(high - shift, shift - low) / half_view;
    camera.distance = std::max({needed.x, needed.y, 0.1 * radius - nearest});
  }
  shift -= middle * camera.distance;
  camera.eye =
      camera.moved(pivot, shift.x * camera.right + shift.y * camera.down - camera.distance * camera.forward);
}

/// The whole line is framed, even where the slice has no points.
void frame_section(Camera& camera, const Section& section, const Model& model) {
  const double height = glm::dot(model.framed.centre(), section.up);
  const glm::dvec3 middle = section.place_at(section.length / 2, 0, height);
  std::vector<glm::dvec3> places = model.shown.count > 0 ? model.framed.sample : std::vector<glm::dvec3>();
  for (const double distance : {0.0, section.length}) {
    for (const double side : {-0.5, 0.5})
      places.push_back(section.place_at(distance, side * section.width, height));
  }
  aim(camera, section.away, {});
  back_away(camera, middle, places, camera.lens, true, kFillOfAProfile);
}

void frame_plan(Camera& camera, const CameraSettings& settings, const Model& model) {
  if (!model.survey.unit)
    throw UsageError(
        "a plan needs the cloud's unit to state its scale, and the file names none; give --unit");
  aim(camera, -camera.sky, {});
  const glm::dvec3 pivot = pivot_of(settings, model);
  back_away(camera, pivot, model.framed.sample, camera.lens, !settings.target.given, kFillOfAPlan);
  const Plan& plan = settings.plan;
  const double fitting = printed_scale(camera, *model.survey.unit, plan.dpi) * camera.distance;
  const double scale = plan.scale.value_or(0, round_up_to_a_scale(fitting));
  // An orthographic view has the scale found at its pivot, so the eye can stay clear of the cloud.
  camera.distance *= scale / fitting * settings.ortho_zoom;
}

}  // namespace

glm::dvec3 Camera::to_camera_space(const glm::dvec3& place) const {
  const glm::dvec3 offset = (place - eye) * stretch;
  return {glm::dot(right, offset), glm::dot(down, offset), glm::dot(forward, offset)};
}

double Camera::nearest_depth_in(const glm::dvec3& low, const glm::dvec3& high) const {
  return to_camera_space(glm::mix(low, high, glm::lessThan(forward, glm::dvec3(0)))).z;
}

glm::dvec3 Camera::project(const glm::dvec3& place) const {
  const glm::dvec3 p = to_camera_space(place);
  const double divisor = orthographic ? 1 : p.z;
  if (!lens.distorts())
    return {(lens.fx * p.x + lens.skew * p.y) / divisor + lens.cx, lens.fy * p.y / divisor + lens.cy, p.z};
  Ray<double> ray = distortion(Ray<double>{p.x / p.z, p.y / p.z});
  // What the lens cannot see lies far outside the image, on its own side.
  constexpr double kFarOut = 100;
  if (std::isnan(ray.x)) ray = {kFarOut * p.x / p.z, kFarOut * p.y / p.z};
  return {lens.fx * ray.x + lens.skew * ray.y + lens.cx, lens.fy * ray.y + lens.cy, p.z};
}

glm::dvec3 Camera::unproject(double u, double v, double depth) const {
  const double factor = orthographic ? 1 : depth;
  const double y = (v - lens.cy) / lens.fy;
  Ray<double> ray{(u - lens.cx - lens.skew * y) / lens.fx, y};
  if (const Ray<double> undone = lens.distorts() ? distortion.undone(ray) : ray; !std::isnan(undone.x))
    ray = undone;
  return moved(eye, right * (ray.x * factor) + down * (ray.y * factor) + forward * depth);
}

void Camera::add_depths_in_view(std::span<const glm::dvec3> places, std::vector<double>& depths) const {
  for (const glm::dvec3& place : places) {
    const glm::dvec3 p = project(place);
    if (p.z > 0 && p.x >= 0 && p.x < lens.width && p.y >= 0 && p.y < lens.height) depths.push_back(p.z);
  }
}

std::array<double, 16> nudged_extrinsic(const CameraSettings& settings) {
  std::array<double, 16> rows = settings.extrinsic.values;
  if (settings.nudge == CameraSettings().nudge) return rows;
  const auto& [right, down, forward, pitch, yaw, roll] = settings.nudge;
  glm::dmat4 nudge = glm::translate(glm::dmat4(1), {right, down, forward});
  nudge = glm::rotate(nudge, glm::radians(yaw), {0, 1, 0});
  nudge = glm::rotate(nudge, glm::radians(pitch), {1, 0, 0});
  nudge = glm::rotate(nudge, glm::radians(roll), {0, 0, 1});
  // glm holds columns, so a matrix that is stored by rows is its transpose.
  const glm::dmat4 moved = glm::make_mat4(rows.data()) * glm::transpose(glm::inverse(nudge));
  std::copy_n(glm::value_ptr(moved), 12, rows.begin());
  return rows;
}

Camera resolve_camera(const CameraSettings& settings, const Model& model, Size size) {
  check_camera(settings);
  const bool is_calibrated = settings.is_calibrated();
  const bool is_flat = settings.lens == Lens::kOrthographic || settings.plan.is_on || model.section;
  if (is_calibrated) check_photo(settings, model.cloud->photo.get());
  // A pose cannot know the scale that degrees are drawn at.
  const bool takes_degrees = is_calibrated && model.cloud->geographic;
  Camera camera{.stretch = settings.stretch.given && !settings.plan.is_on ? to_vector(settings.stretch)
                           : takes_degrees                                ? glm::dvec3(1)
                                                                          : model.survey.stretch,
                .sky = model.up(settings.up_axis),
                .lens = perspective_lens(settings, model, size, is_flat),
                .orthographic = is_flat,
                .is_calibrated = is_calibrated};
  if (const Intrinsics& lens = camera.lens; lens.distorts()) {
    camera.distortion = {
        lens.distortion.data(), lens.is_fisheye,
        corner_radius(lens.fx, lens.fy, lens.skew, lens.cx, lens.cy, {0, 0, size.width, size.height})};
  }
  camera.is_second_camera =
      !camera.orthographic && model.cloud->sensor && is_second_camera(settings, *model.cloud->sensor);
  const glm::dvec3 pivot = pivot_of(settings, model);
  const bool at_sensor =
      model.cloud->sensor && !settings.target.given && !settings.up.given && settings.preset == Preset::kAuto;
  if (settings.eye.given) {
    const glm::dvec3 line_of_sight = (pivot - to_vector(settings.eye)) * camera.stretch;
    camera.eye = to_vector(settings.eye);
    camera.distance = glm::length(line_of_sight);
    check_line_of_sight(line_of_sight, settings.up);
    aim(camera, line_of_sight / camera.distance, settings);
  } else if (model.section && !is_calibrated) {
    frame_section(camera, *model.section, model);
  } else if (settings.plan.is_on && !is_calibrated) {
    frame_plan(camera, settings, model);
  } else if (is_calibrated || at_sensor) {
    if (settings.extrinsic.given) apply_extrinsic(camera, nudged_extrinsic(settings));
    const double depth = camera.to_camera_space(pivot).z;
    camera.distance = depth > 0 ? depth : 1;
  } else {
    aim(camera, framing_direction(settings, model, camera.sky), settings);
    back_away(camera, pivot, model.framed.sample, camera.lens, !settings.target.given);
  }
  if (camera.orthographic) {
    camera.lens.fx *= settings.ortho_zoom / camera.distance;
    camera.lens.fy *= settings.ortho_zoom / camera.distance;
  }
  return camera;
}

double printed_scale(const Camera& camera, const Unit& unit, double dpi) {
  constexpr double kMetresAnInch = 0.0254;
  return unit.metres / std::fabs(camera.lens.fy) * dpi / kMetresAnInch;
}

double field_of_view(const CameraSettings& settings, const Model& model, Size size) {
  return glm::degrees(2 *
                      std::atan(size.height / 2.0 / std::fabs(perspective_lens(settings, model, size).fy)));
}

void store_pose(const Camera& camera, CameraSettings& settings) {
  settings.eye = to_setting(camera.eye);
  settings.target = to_setting(camera.target());
  settings.up = to_setting(-camera.down);
  settings.extrinsic = {};
  settings.preset = Preset::kAuto;
  if (camera.stretch != glm::dvec3(1)) settings.stretch = to_setting(camera.stretch);
}

void frame_cloud(Camera& camera, const Extent& extent, const Model& model, const CameraSettings& settings,
                 Size size) {
  back_away(camera, extent.centre(), extent.sample, perspective_lens(settings, model, size), true);
}

void frame_turn(Camera& camera, const Model& model, const CameraSettings& settings, Size size) {
  // Turning the places about the pivot shows the same as turning the camera.
  constexpr int kTurns = 36;
  const glm::dvec3 pivot = pivot_of(settings, model);
  std::vector<glm::dvec3> places;
  for (int turn = 0; turn < kTurns; ++turn) {
    const glm::dmat3 turned(glm::rotate(glm::dmat4(1), glm::radians(360.0 * turn / kTurns), camera.sky));
    for (const glm::dvec3& place : model.framed.sample)
      places.push_back(camera.moved(pivot, turned * ((place - pivot) * camera.stretch)));
  }
  back_away(camera, pivot, places, perspective_lens(settings, model, size), false);
}

}  // namespace pixelrace
