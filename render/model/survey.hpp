#pragma once

#include "render/model/extent.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// What a good first view needs to know about a cloud.
struct Survey : Extent {
  /// Makes all three axes the same unit: 1, unless z has another or x and y are degrees.
  glm::dvec3 stretch{1};
  /// That unit, and the one of z, where they are known.
  std::optional<Unit> unit, vertical_unit;
  /// On each axis by itself, for sliders: the cloud's bounds, unless strays have pulled them far out.
  std::array<Range, 3> reach{};
  /// The usual gap between neighbours, after stretching; 0 if it cannot be told.
  double spacing = 0;
  /// The axis that points to the sky, and the direction that the cloud is best seen along.
  glm::dvec3 up{0, 0, 1};
  glm::dvec3 forward{0, 1, 0};

  /// Most of its own colours would vanish against a dark background.
  bool is_dark = false;

  /// The unit of a coordinate along this axis; none for degrees.
  std::optional<Unit> unit_along(const glm::dvec3& axis) const {
    return axis.z != 0 ? vertical_unit : stretch.x == 1 ? unit : std::nullopt;
  }
};

constexpr size_t kPointsForTheSurvey = 8192;

Survey survey_cloud(const Cloud& cloud, const std::vector<PointId>& sample, const NamedUnits& named);

/// The lengths of a degree along a parallel and along a meridian, on the WGS 84 ellipsoid.
glm::dvec2 metres_per_degree(double latitude);

/// The two level axes that go with an up axis.
struct Compass {
  glm::dvec3 east, north, up;
  explicit Compass(const glm::dvec3& up_axis);
  /// The direction of a view from a corner and above.
  glm::dvec3 three_quarter_view() const;
};

}  // namespace pixelrace
