// From a caller's camera matrices to the kernels' form of a camera. It runs wherever the matrices are, so
// that those on a GPU need no trip to the host.
#pragma once

#include <cfloat>

#include "cuda/kernels/projection.hpp"

namespace pixelrace {

struct Double3 {
  double x, y, z;
};

PR_HD bool is_finite(double value) { return std::fabs(value) <= DBL_MAX; }
PR_HD bool is_finite(Double3 p) { return is_finite(p.x) && is_finite(p.y) && is_finite(p.z); }
PR_HD double dot(Double3 a, Double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
PR_HD Double3 operator+(Double3 a, Double3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
PR_HD Double3 operator-(Double3 a, Double3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
PR_HD Double3 operator*(Double3 a, double by) { return {a.x * by, a.y * by, a.z * by}; }
PR_HD Double3 cross(Double3 a, Double3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
PR_HD Double3 as_doubles(Float3 p) { return {p.x, p.y, p.z}; }
PR_HD Float3 as_floats(Double3 p) {
  return {static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)};
}

/// A stack of matrices of floats or doubles, with strides in elements. One that all share has a stride of 0.
struct Matrices {
  const void* data = nullptr;
  int64_t stride = 0, row_stride = 0, column_stride = 0;
  int rows = 0, columns = 0;
  bool is_double = false;

  PR_HD double operator()(int64_t matrix, int64_t row, int64_t column) const {
    const int64_t at = matrix * stride + row * row_stride + column * column_stride;
    return is_double ? static_cast<const double*>(data)[at] : static_cast<const float*>(data)[at];
  }
};

struct CameraMatrices {
  /// Without rows, a pose is the identity and a lens has no distortion. The coefficients are one row.
  Matrices intrinsics, poses, coefficients;
  bool is_fisheye = false;

  PR_HD bool distort() const { return is_fisheye || coefficients.rows > 0; }
};

enum class CameraFlaw : uint8_t { kNone, kNotFinite, kNotTriangular, kNoFocalLength, kNotAffine };

/// One camera, with all of its digits.
struct WholeCamera {
  double fx, fy, skew, cx, cy;
  Double3 rows[3]{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, shift{0, 0, 0};
  double coefficients[kMostCoefficients]{};
  CameraFlaw flaw = CameraFlaw::kNone;

  PR_HD WholeCamera(const CameraMatrices& cameras, int64_t index) {
    const auto k = [&](int row, int column) { return cameras.intrinsics(index, row, column); };
    const auto pose = [&](int row, int column) { return cameras.poses(index, row, column); };
    fx = k(0, 0);
    skew = k(0, 1);
    cx = k(0, 2);
    fy = k(1, 1);
    cy = k(1, 2);
    double sum = fx + fy + skew + cx + cy;
    if (cameras.poses.rows > 0) {
      for (int row = 0; row < 3; ++row) rows[row] = {pose(row, 0), pose(row, 1), pose(row, 2)};
      shift = {pose(0, 3), pose(1, 3), pose(2, 3)};
    }
    for (int i = 0; i < kMostCoefficients; ++i) {
      if (i < cameras.coefficients.columns) sum += coefficients[i] = cameras.coefficients(index, 0, i);
    }
    // A matrix that was inverted in floats has rounding even in its last row.
    const auto ends_well = [](double a, double b, double c, double last) {
      return std::fabs(a) + std::fabs(b) + std::fabs(c) + std::fabs(last - 1) < 1e-4;
    };
    if (cameras.poses.rows == 4 && !ends_well(pose(3, 0), pose(3, 1), pose(3, 2), pose(3, 3)))
      flaw = CameraFlaw::kNotAffine;
    if (fx == 0 || fy == 0) flaw = CameraFlaw::kNoFocalLength;
    if (!ends_well(k(1, 0), k(2, 0), k(2, 1), k(2, 2))) flaw = CameraFlaw::kNotTriangular;
    if (!is_finite(sum + dot(rows[0] + rows[1] + rows[2] + shift, {1, 1, 1}))) flaw = CameraFlaw::kNotFinite;
  }

  /// By the true inverse, so that a rotation typed to a few digits is undone exactly.
  PR_HD Double3 to_world(Double3 in_camera) const {
    const Double3 p = in_camera - shift, first = cross(rows[1], rows[2]);
    return (first * p.x + cross(rows[2], rows[0]) * p.y + cross(rows[0], rows[1]) * p.z) *
           (1 / dot(rows[0], first));
  }
};

struct MapCamera : DistortingLens {
  /// With distortion, its rows leave the focal lengths out.
  Projection projection;
  /// A camera with a flaw sees nothing.
  CameraFlaw flaw;

  /// Projects a point from which the projection's anchor has been taken off.
  template <bool kDistorts>
  PR_HD Projected of_anchored(Float3 p) const {
    if (kDistorts) return distorted(projection, p);
    const float depth = projection.to_depth(p), shrink = reciprocal(depth);
    return {std::fma(projection.to_x(p), shrink, projection.centre_x),
            std::fma(projection.to_y(p), shrink, projection.centre_y), depth};
  }
};

/// Points whose centres land in `rect` are drawn.
PR_HD MapCamera map_camera_of(const CameraMatrices& cameras, int64_t index, const PixelRect& rect) {
  const WholeCamera camera(cameras, index);
  const Float3 eye = as_floats(camera.to_world({0, 0, 0}));
  const Float3 anchor = is_finite(as_doubles(eye)) ? eye : Float3{0, 0, 0};
  const auto row = [&](Double3 direction, double offset) {
    const Float3 narrow = as_floats(direction);
    return Row{narrow.x, narrow.y, narrow.z, static_cast<float>(dot(direction, as_doubles(anchor)) + offset)};
  };
  const bool distorts = cameras.distort();
  const double fx = distorts ? 1 : camera.fx, fy = distorts ? 1 : camera.fy,
               skew = distorts ? 0 : camera.skew;
  MapCamera view{};
  view.projection.to_x =
      row(camera.rows[0] * fx + camera.rows[1] * skew, camera.shift.x * fx + camera.shift.y * skew);
  view.projection.to_y = row(camera.rows[1] * fy, camera.shift.y * fy);
  view.projection.to_depth = row(camera.rows[2], camera.flaw == CameraFlaw::kNone ? camera.shift.z : NAN);
  view.projection.anchor = anchor;
  view.projection.centre_x = camera.cx + 0.5;
  view.projection.centre_y = camera.cy + 0.5;
  view.projection.rect = rect;
  if (distorts)
    view.distortion =
        Distortion(camera.coefficients, cameras.is_fisheye,
                   corner_radius(camera.fx, camera.fy, camera.skew, camera.cx, camera.cy, rect));
  view.fx = camera.fx;
  view.fy = camera.fy;
  view.skew = camera.skew;
  view.flaw = camera.flaw;
  return view;
}

/// Cameras in a back end's memory. A lone one travels as a kernel's argument, which saves an upload.
struct MapCameras {
  const MapCamera* list = nullptr;
  MapCamera only{};
  uint32_t count = 1;
  bool distort = false;
  /// All the cameras have this rect.
  PixelRect rect{};

  PR_HD const MapCamera& operator[](size_t index) const { return list != nullptr ? list[index] : only; }
  /// Among cells that hold an image for each. They are drawn a few at a time, so 32 bits are enough.
  PR_HD Cell* image_of(uint32_t camera, Cell* cells) const {
    return cells + camera * rect.width() * rect.height();
  }
  MapCameras part(uint32_t first, uint32_t size) const {
    return {list != nullptr ? list + first : nullptr, only, size, distort, rect};
  }
};

}  // namespace pixelrace
