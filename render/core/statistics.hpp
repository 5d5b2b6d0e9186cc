#pragma once

#include <glm/glm.hpp>

#include <algorithm>
#include <vector>

namespace pixelrace {

/// The upper of the two middle values, where their number is even. There must be one at least.
inline double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// The median of each axis, which strays cannot move far; zero if there are no places.
inline glm::dvec3 median_of(const std::vector<glm::dvec3>& places) {
  glm::dvec3 middle(0);
  std::vector<double> values(places.size());
  for (int axis = 0; axis < 3 && !places.empty(); ++axis) {
    std::transform(places.begin(), places.end(), values.begin(),
                   [axis](const auto& place) { return place[axis]; });
    middle[axis] = median(values);
  }
  return middle;
}

}  // namespace pixelrace
