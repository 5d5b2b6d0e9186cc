#pragma once

#include "render/model/cloud.hpp"

namespace pixelrace {

/// What a good first view needs to know about a cloud.
struct Survey {
  /// A sample without strays, in file coordinates, and its bounds.
  std::vector<glm::dvec3> sample;
  glm::dvec3 low{0}, high{0};
  /// Makes all three axes the same unit: 1, unless x and y are degrees.
  glm::dvec3 stretch{1};
  /// The usual gap between neighbours, after stretching; 0 if it cannot be told.
  double spacing = 0;
  /// The axis that points to the sky, and the direction that the cloud is best seen along.
  glm::dvec3 up{0, 0, 1};
  glm::dvec3 forward{0, 1, 0};

  /// Most of its own colours would vanish against a dark background.
  bool is_dark = false;

  glm::dvec3 centre() const { return (low + high) / 2.0; }
};

constexpr size_t kPointsForTheSurvey = 8192;

Survey survey_cloud(const Cloud& cloud, const std::vector<PointId>& sample);

/// The two level axes that go with an up axis.
struct Compass {
  glm::dvec3 east, north, up;
  explicit Compass(const glm::dvec3& up_axis);
  /// From a corner and above.
  glm::dvec3 three_quarter_view() const;
};

}  // namespace pixelrace
