// The ways to move a camera. Sliders and the mouse both go through these, so they cannot fall out of step.
#pragma once

#include "render/camera/camera.hpp"

namespace pixelrace {

/// In degrees. Yaw is clockwise from north, pitch is up from level, and roll is clockwise.
struct Angles {
  double yaw, pitch, roll;
};

Angles angles_of(const Camera& camera);
/// Turns the camera about its pivot.
void set_angles(Camera& camera, const Angles& angles);
void orbit(Camera& camera, double yaw_degrees, double pitch_degrees);
/// Moves the camera so that things at the pivot's depth shift by this many pixels.
void pan(Camera& camera, double pixels_right, double pixels_down);
/// Enlarges by `factor`, keeping `anchor` on its pixel.
void zoom_toward(Camera& camera, CameraSettings& settings, const glm::dvec3& anchor, double factor);
/// Slides sideways until `place` is in the middle, and makes it the pivot.
void set_pivot(Camera& camera, const glm::dvec3& place);

/// Slides the pivot along the line of sight to `depth`. The picture stays as it is.
void focus_at(Camera& camera, CameraSettings& settings, double depth);

/// Slides a calibrated camera's pivot to the points that it sees. A sweep's middle lies at its camera, or
/// behind.
void focus_on_points(Camera& camera, const Model& model);

/// Backs an orthographic camera out of the cloud, which it would cut. The scale stays as it is.
void keep_cloud_in_front(Camera& camera, CameraSettings& settings, const Model& model);

/// Changes the projection, and keeps the scale at the pivot.
void switch_lens(CameraSettings& settings, Lens lens, const Model& model, Size size);

}  // namespace pixelrace
