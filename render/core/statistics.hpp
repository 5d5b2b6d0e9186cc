#pragma once

#include <glm/glm.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace pixelrace {

/// The value that sorting would put at `rank`. It reorders the values.
inline double nth_smallest(std::span<double> values, size_t rank) {
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
  return values[rank];
}

/// The upper of the two middle values, where their number is even. There must be one at least.
inline double median(std::vector<double> values) { return nth_smallest(values, values.size() / 2); }

inline std::vector<double> coordinates_on(int axis, const std::vector<glm::dvec3>& places) {
  std::vector<double> values(places.size());
  std::ranges::transform(places, values.begin(), [axis](const glm::dvec3& place) { return place[axis]; });
  return values;
}

/// The median of each axis, which strays cannot move far; zero if there are no places.
inline glm::dvec3 median_of(const std::vector<glm::dvec3>& places) {
  glm::dvec3 middle(0);
  for (int axis = 0; axis < 3 && !places.empty(); ++axis) middle[axis] = median(coordinates_on(axis, places));
  return middle;
}

}  // namespace pixelrace
