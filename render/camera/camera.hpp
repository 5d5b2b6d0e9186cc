#pragma once

#include <glm/glm.hpp>

#include "render/model/model.hpp"

namespace pixelrace {

/// A camera with nothing left automatic. Directions and distances are in stretched space; places are in
/// the file's coordinates.
struct Camera {
  glm::dvec3 eye{0};
  glm::dvec3 right{1, 0, 0}, down{0, 1, 0}, forward{0, 0, 1};
  /// How far the pivot is from the eye.
  double distance = 1;
  glm::dvec3 stretch{1};
  /// The axis that points to the sky.
  glm::dvec3 sky{0, 0, 1};
  /// In an orthographic view fx and fy are pixels for each unit of length.
  Intrinsics lens;
  /// The kernels' form of the lens's distortion, if it has any.
  Distortion distortion;
  bool orthographic = false;
  /// It sees an RGB-D frame through a lens of its own.
  bool is_second_camera = false;
  /// Its pose is that of an extrinsic matrix.
  bool is_calibrated = false;

  glm::dvec3 target() const { return moved(eye, forward * distance); }
  glm::dvec3 moved(const glm::dvec3& place, const glm::dvec3& by) const { return place + by / stretch; }
  glm::dvec3 to_camera_space(const glm::dvec3& place) const;
  /// The least depth in the box with these corners.
  double nearest_depth_in(const glm::dvec3& low, const glm::dvec3& high) const;
  /// u, v and depth. Pixel centres lie on whole u and v.
  glm::dvec3 project(const glm::dvec3& place) const;
  glm::dvec3 unproject(double u, double v, double depth) const;
  /// Appends the depth of each place that lands in the image.
  void add_depths_in_view(std::span<const glm::dvec3> places, std::vector<double>& depths) const;
  double pixel_width_at(double depth) const { return (orthographic ? 1 : depth) / std::fabs(lens.fy); }
  bool operator==(const Camera&) const = default;
};

constexpr double kDefaultFov = 60;

/// Throws UsageError for a camera that cannot exist.
Camera resolve_camera(const CameraSettings& settings, const Model& model, Size size);

/// The extrinsic matrix with the nudge in it.
std::array<double, 16> nudged_extrinsic(const CameraSettings& settings);

/// The N of 1:N, when an orthographic view is printed at `dpi`.
double printed_scale(const Camera& camera, const Unit& unit, double dpi);

/// The vertical field of view in degrees, whether it was given as such or through intrinsics.
double field_of_view(const CameraSettings& settings, const Model& model, Size size);

/// Stores the camera's pose as eye, target and up.
void store_pose(const Camera& camera, CameraSettings& settings);

/// Moves the camera along and across its line of sight until the extent fills the image.
void frame_cloud(Camera& camera, const Extent& extent, const Model& model, const CameraSettings& settings,
                 Size size);
/// The same for the shown points, through a full turn about its pivot.
void frame_turn(Camera& camera, const Model& model, const CameraSettings& settings, Size size);

/// The camera and the point size.
struct CameraView {
  Camera camera;
  Splat splat;
  PixelRect image;

  /// The kernels' form of it, for the points of one site.
  View view_of(const Site& site) const;
  /// The same, cut down to some of its pixels, so that culling finds what lands on them.
  CameraView within(const PixelRect& pixels) const { return {camera, splat, pixels}; }
  bool operator==(const CameraView&) const = default;
};

/// `supersample` scales sizes in pixels.
CameraView make_camera_view(const Camera& camera, const Look& look, const Model& model, Size size,
                            int supersample = 1);

/// False only if no point of the tile is drawn.
bool may_see(const Projection& projection, const Tile& tile);

}  // namespace pixelrace
