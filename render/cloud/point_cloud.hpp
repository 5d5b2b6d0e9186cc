#pragma once

#include <array>
#include <glm/vec3.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cuda/base/basics.hpp"
#include "render/core/big_array.hpp"

namespace pixelrace {

/// One scalar for each point, in the type that the file used. NaN means that a point has none.
struct Attribute {
  using Values = std::variant<BigArray<int8_t>, BigArray<uint8_t>, BigArray<int16_t>, BigArray<uint16_t>,
                              BigArray<int32_t>, BigArray<uint32_t>, BigArray<float>, BigArray<double>>;
  /// "intensity" and "classification" are spelled so whatever the file calls them.
  std::string name;
  Values values;

  double operator[](size_t point) const {
    return std::visit([point](const auto& array) { return static_cast<double>(array[point]); }, values);
  }
};

/// A pinhole camera in OpenCV's convention. A size of 0 is unknown.
struct Intrinsics {
  double fx = 0, fy = 0, cx = 0, cy = 0;
  int width = 0, height = 0;
  std::array<double, 4> numbers() const { return {fx, fy, cx, cy}; }
  bool operator==(const Intrinsics&) const = default;
};

/// Finite points in the order of their file.
struct PointCloud {
  /// File coordinates are origin + scale * (point + remainder). Data on a grid is stored in whole steps
  /// of that grid, which lets it be packed tightly. The origin is near the bulk of the points.
  BigArray<Point> points;
  glm::dvec3 origin{0};
  glm::dvec3 scale{1};
  /// What narrowing to float lost; empty if it lost nothing. Only read-outs use it.
  BigArray<Float3> remainders;

  bool has_colour = false;
  std::vector<Attribute> attributes;

  /// Bounds in file coordinates.
  glm::dvec3 min{0};
  glm::dvec3 max{0};
  /// Points dropped for not being finite.
  uint64_t skipped = 0;

  /// Such as "LAS 1.4, point format 6".
  std::string format;
  /// Of each file as it was read: the inputs, and then any depth image.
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

  size_t size() const { return points.size(); }

  glm::dvec3 position(size_t index) const {
    glm::dvec3 local(points[index].x, points[index].y, points[index].z);
    if (!remainders.empty())
      local += glm::dvec3(remainders[index].x, remainders[index].y, remainders[index].z);
    return origin + scale * local;
  }

  const Attribute* find_attribute(const std::string& name) const {
    for (const Attribute& attribute : attributes) {
      if (attribute.name == name) return &attribute;
    }
    return nullptr;
  }
};

}  // namespace pixelrace
