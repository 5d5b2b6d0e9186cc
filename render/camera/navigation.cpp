#include "render/camera/navigation.hpp"

#include <algorithm>
#include <utility>

namespace pixelrace {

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
  const double aspect = camera.lens.fy / camera.lens.fx;
  const glm::dvec3 shift = pixels_right * aspect * camera.right + pixels_down * camera.down;
  camera.eye = camera.moved(camera.eye, -shift * camera.pixel_width_at(camera.distance));
}

void zoom_toward(Camera& camera, CameraSettings& settings, const glm::dvec3& anchor, double factor) {
  glm::dvec3 offset = (anchor - camera.eye) * camera.stretch;
  if (camera.orthographic) {
    // The eye stays back, or it would cut into the cloud.
    const double zoom = std::clamp(settings.ortho_zoom * factor, 1e-3, 1e6);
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

}  // namespace pixelrace
