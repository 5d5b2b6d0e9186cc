#include "render/camera/navigation.hpp"

#include <algorithm>
#include <utility>

#include "render/core/statistics.hpp"

namespace pixelrace {
namespace {

double clamped_zoom(double zoom) { return std::clamp(zoom, kOrthoZoom.min, kOrthoZoom.max); }

}  // namespace

Angles angles_of(const Camera& camera) {
  const Compass compass(camera.sky);
  const glm::dvec3 across = glm::cross(camera.forward, compass.up);
  // Looking straight up or down, yaw and roll are one turn: call it yaw.
  const glm::dvec3 level_right = glm::length(across) < 1e-7 ? camera.right : glm::normalize(across);
  const glm::dvec3 level_down = glm::cross(camera.forward, level_right);
  return {
      glm::degrees(std::atan2(-glm::dot(level_right, compass.north), glm::dot(level_right, compass.east))),
      glm::degrees(std::atan2(glm::dot(camera.forward, compass.up), glm::length(across))),
      glm::degrees(std::atan2(glm::dot(camera.right, level_down), glm::dot(camera.right, level_right)))};
}

void set_angles(Camera& camera, const Angles& angles) {
  const Compass compass(camera.sky);
  const double yaw = glm::radians(angles.yaw), pitch = glm::radians(angles.pitch),
               roll = glm::radians(angles.roll);
  const glm::dvec3 pivot = camera.target();
  const glm::dvec3 ahead = std::cos(yaw) * compass.north + std::sin(yaw) * compass.east;
  const glm::dvec3 level_right = glm::cross(ahead, compass.up);
  camera.forward = std::cos(pitch) * ahead + std::sin(pitch) * compass.up;
  camera.right = std::cos(roll) * level_right + std::sin(roll) * glm::cross(camera.forward, level_right);
  camera.down = glm::cross(camera.forward, camera.right);
  camera.eye = camera.moved(pivot, -camera.distance * camera.forward);
}

void orbit(Camera& camera, double yaw_degrees, double pitch_degrees) {
  const Angles now = angles_of(camera);
  set_angles(camera, {now.yaw + yaw_degrees, std::clamp(now.pitch + pitch_degrees, -90.0, 90.0), now.roll});
}

void pan(Camera& camera, double pixels_right, double pixels_down) {
  const glm::dvec3 shift =
      pixels_right / camera.lens.fx * camera.right + pixels_down / camera.lens.fy * camera.down;
  camera.eye = camera.moved(camera.eye, -shift * (camera.orthographic ? 1 : camera.distance));
}

void zoom_toward(Camera& camera, CameraSettings& settings, const glm::dvec3& anchor, double factor) {
  glm::dvec3 offset = (anchor - camera.eye) * camera.stretch;
  if (camera.orthographic) {
    // The eye stays back, or it would cut into the cloud.
    const double zoom = clamped_zoom(settings.ortho_zoom * factor);
    factor = zoom / std::exchange(settings.ortho_zoom, zoom);
    offset -= camera.forward * glm::dot(offset, camera.forward);
  } else {
    // Any closer and the eye and the pivot would round to the same double.
    const double closest = 1e-11 * glm::length(camera.eye * camera.stretch) + 1e-20;
    const double distance = std::clamp(camera.distance / factor, closest, 1e25);
    factor = camera.distance / distance;
    camera.distance = distance;
  }
  camera.eye = camera.moved(camera.eye, offset * (1 - 1 / factor));
}

void set_pivot(Camera& camera, const glm::dvec3& place) {
  const double depth = camera.to_camera_space(place).z;
  if (depth > 0 && !camera.orthographic) camera.distance = depth;
  camera.eye = camera.moved(place, -camera.distance * camera.forward);
}

void focus_at(Camera& camera, CameraSettings& settings, double depth) {
  if (camera.orthographic) {
    const double zoom = clamped_zoom(settings.ortho_zoom * depth / camera.distance);
    depth = camera.distance * zoom / std::exchange(settings.ortho_zoom, zoom);
  }
  camera.distance = depth;
}

void focus_on_points(Camera& camera, const Model& model) {
  if (!camera.is_calibrated || camera.orthographic) return;
  std::vector<double> depths;
  camera.add_depths_in_view(model.framed.sample, depths);
  if (!depths.empty()) camera.distance = median(depths);
}

void keep_cloud_in_front(Camera& camera, CameraSettings& settings, const Model& model) {
  if (!camera.orthographic) return;
  // Backing away from a stray that lies very far off would cost the depths their precision.
  const Survey& survey = model.survey;
  const double size = glm::length((survey.high - survey.low) * camera.stretch);
  const glm::dvec3 reach = 10 * size / camera.stretch;
  const double nearest = camera.nearest_depth_in(glm::max(model.cloud->min, survey.low - reach),
                                                 glm::min(model.cloud->max, survey.high + reach));
  if (nearest > 0) return;
  const glm::dvec3 pivot = camera.target();
  focus_at(camera, settings, camera.distance - nearest + size / 10);
  camera.eye = camera.moved(pivot, -camera.distance * camera.forward);
}

void switch_lens(CameraSettings& settings, Lens lens, const Model& model, Size size) {
  if (lens == settings.lens) return;
  Camera camera = resolve_camera(settings, model, size);
  focus_on_points(camera, model);
  const double zoom = camera.orthographic ? settings.ortho_zoom : 1;
  settings.lens = lens;
  settings.ortho_zoom = 1;
  if (zoom == 1 && !settings.eye.given && !settings.extrinsic.given) return;  // it frames itself
  const glm::dvec3 pivot = camera.target();
  camera.distance /= zoom;
  camera.eye = camera.moved(pivot, -camera.distance * camera.forward);
  camera.orthographic = lens == Lens::kOrthographic;
  keep_cloud_in_front(camera, settings, model);
  store_pose(camera, settings);
}

}  // namespace pixelrace
