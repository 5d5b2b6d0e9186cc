#pragma once

#include <glm/common.hpp>
#include <glm/vec3.hpp>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cuda/kernels/maps/distortion.hpp"
#include "render/core/big_array.hpp"
#include "render/core/coordinate_system.hpp"

namespace pixelrace {

template <class Xyz>
glm::dvec3 widened(const Xyz& p) {
  return {p.x, p.y, p.z};
}

inline float narrowed(double value) { return static_cast<float>(clamped<double>(value, -FLT_MAX, FLT_MAX)); }
inline Float3 narrowed(const glm::dvec3& p) { return {narrowed(p.x), narrowed(p.y), narrowed(p.z)}; }
inline Float3 lost_in_narrowing(const glm::dvec3& local) {
  return narrowed(local - widened(narrowed(local)));
}

/// A box along the axes, which starts out empty.
struct Bounds {
  glm::dvec3 min{HUGE_VAL}, max{-HUGE_VAL};

  void include(const Bounds& other) {
    min = glm::min(min, other.min);
    max = glm::max(max, other.max);
  }
  void include(const glm::dvec3& place) { include(Bounds{place, place}); }
};

inline int largest_axis(const glm::dvec3& v) { return v.x > v.y && v.x > v.z ? 0 : v.y > v.z ? 1 : 2; }
inline double largest_of(const glm::dvec3& v) { return std::max({v.x, v.y, v.z}); }

/// One scalar for each point, in the type that the file used. NaN means that a point has none.
struct Attribute {
  /// The alternatives are in the order of ValueType.
  using Values = std::variant<BigArray<int8_t>, BigArray<uint8_t>, BigArray<int16_t>, BigArray<uint16_t>,
                              BigArray<int32_t>, BigArray<uint32_t>, BigArray<float>, BigArray<double>>;
  /// "intensity" and "classification" are spelled so whatever the file calls them.
  std::string name;
  Values values;

  double operator[](size_t point) const {
    return std::visit([point](const auto& array) { return static_cast<double>(array[point]); }, values);
  }
};

/// A lens in OpenCV's convention. A size of 0 is unknown.
struct Intrinsics {
  double fx = 0, fy = 0, cx = 0, cy = 0;
  int width = 0, height = 0;
  double skew = 0;
  std::array<double, kMostCoefficients> distortion{};
  bool is_fisheye = false;

  Intrinsics pinhole() const { return {fx, fy, cx, cy, width, height}; }
  bool distorts() const { return is_fisheye || distortion != decltype(distortion){}; }
  std::array<double, 4> numbers() const { return {fx, fy, cx, cy}; }
  bool operator==(const Intrinsics&) const = default;
};

/// What is known of some points, apart from the points themselves.
struct CloudFacts {
  bool has_colour = false;
  /// Bounds in file coordinates.
  glm::dvec3 min{0};
  glm::dvec3 max{0};
  /// Points dropped for not being finite.
  uint64_t skipped = 0;

  /// Such as "LAS 1.4, point format 6".
  std::string format;
  /// Each file's fingerprint as it was read: the inputs, and then any depth image and any photograph.
  std::vector<std::string> fingerprints;
  /// Whole sentences for the user, such as that the file was cut short.
  std::vector<std::string> warnings;
  /// The unit axis that points to the sky, where the format settles it.
  std::optional<glm::dvec3> up;
  /// The direction that it is best seen along, where its maker knows.
  std::optional<glm::dvec3> forward;
  /// The points are in a depth camera's frame: x right, y down, z forward from the origin.
  bool in_camera_frame = false;
  /// x and y are degrees of longitude and latitude while z is a height.
  bool geographic = false;
  /// The camera of an RGB-D frame.
  std::optional<Intrinsics> sensor;
  /// How many of its pixels lie between two points, where the depth image is the smaller.
  double sensor_step = 1;
  CoordinateSystem crs;
};

/// Finite points in the order of their file: all of a small cloud, or one piece of a large one.
struct PointCloud : CloudFacts {
  /// File coordinates are origin + scale * (point + remainder). Data on a grid is stored in whole steps
  /// of that grid, which lets it be packed tightly. The origin is near the bulk of the points.
  BigArray<Point> points;
  glm::dvec3 origin{0};
  glm::dvec3 scale{1};
  /// What narrowing to float lost; empty if it lost nothing.
  BigArray<Float3> remainders;
  std::vector<Attribute> attributes;
  /// Attributes that the file has for these points, but that were not asked for.
  std::vector<std::string> unread_fields;

  size_t size() const { return points.size(); }

  glm::dvec3 local(size_t index) const {
    return widened(points[index]) + (remainders.empty() ? glm::dvec3(0) : widened(remainders[index]));
  }
  glm::dvec3 position(size_t index) const { return origin + scale * local(index); }

  const Attribute* find_attribute(const std::string& name) const {
    for (const Attribute& attribute : attributes) {
      if (attribute.name == name) return &attribute;
    }
    return nullptr;
  }
};

/// Sets a point's position, and its remainder if the cloud has them.
inline void set_local(PointCloud& cloud, size_t index, const glm::dvec3& local) {
  Point& point = cloud.points[index];
  point = {narrowed(local.x), narrowed(local.y), narrowed(local.z), point.colour};
  if (!cloud.remainders.empty()) cloud.remainders[index] = lost_in_narrowing(local);
}

/// Sets `min` and `max` from the points.
void update_bounds(PointCloud& cloud);
/// The sums of the red, the green and the blue.
std::array<uint64_t, 3> colour_sums_of(const PointCloud& cloud);
/// The points with these indices.
PointCloud selected(const PointCloud& cloud, std::span<const size_t> indices);
/// `count` points, evenly spread through the cloud.
PointCloud thinned(const PointCloud& cloud, size_t count);

/// The facts of a whole file, or of several.
struct Summary : CloudFacts {
  uint64_t points = 0;
  /// The names of the attributes.
  std::vector<std::string> fields;
  /// Some point's own colour is not black.
  bool is_lit = false;
  /// Points are missing, since a file was cut short or was left out. The warnings say which.
  bool is_partial = false;

  size_t size() const { return points; }
  bool has_field(const std::string& name) const { return std::ranges::count(fields, name) > 0; }
};

Summary summary_of(const PointCloud& piece);
/// Takes in the count, the bounds and the fields.
void add_points(Summary& whole, const Summary& part);
/// Throws Error if they have too many points.
Summary merge_files(std::span<const Summary* const> files);

}  // namespace pixelrace
