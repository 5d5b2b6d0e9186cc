#pragma once

#include <glm/geometric.hpp>

#include "render/cloud/point_cloud.hpp"
#include "render/core/colour_maps.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// Gives each point of one cloud its colour.
struct Paint {
  enum class Kind : uint8_t { kRgb, kHeight, kField, kClasses };

  Kind kind = Kind::kRgb;
  /// "rgb", "height" or an attribute's name.
  std::string field = "rgb";
  /// Why the file's own colours are not used, where the choice was automatic.
  std::string note;
  const Attribute* attribute = nullptr;
  glm::dvec3 up{0, 0, 1};
  /// The ends of the colour map, and what they would be if left automatic.
  double low = 0, high = 1;
  Range usual;
  const Rgb* map = nullptr;
  /// The codes seen, for the legend of kClasses.
  std::vector<int> classes;

  static constexpr Rgb kNoValue = 0x70747C;

  double value(const PointCloud& cloud, size_t point) const {
    return attribute != nullptr ? (*attribute)[point] : glm::dot(up, cloud.position(point));
  }

  Rgb operator()(const PointCloud& cloud, size_t point) const {
    if (kind == Kind::kRgb) return cloud.points[point].colour;
    const double v = value(cloud, point);
    if (std::isnan(v)) return kNoValue;
    if (kind == Kind::kClasses) return class_colour(static_cast<int>(clamped(v, -1e9, 1e9)));
    return look_up(map, high == low ? 0.5F : static_cast<float>(clamped((v - low) / (high - low), 0.0, 1.0)));
  }
};

/// Throws UsageError, with the valid names, if the cloud lacks the field. Colour by depth is applied
/// while shading, so here it counts as automatic.
Paint choose_paint(const PointCloud& cloud, const Colouring& colouring, const glm::dvec3& up);

/// What `--colour-by` accepts for this cloud.
std::vector<std::string> colour_fields(const PointCloud& cloud);

/// The 2nd and 98th percentile of the finite values, or their whole range if those are equal.
Range robust_range(std::span<double> values);

}  // namespace pixelrace
