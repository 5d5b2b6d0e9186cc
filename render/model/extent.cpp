#include "render/model/extent.hpp"

#include <algorithm>
#include <glm/glm.hpp>

#include "cuda/base/parallel.hpp"
#include "render/core/statistics.hpp"

namespace pixelrace {
namespace {

struct Corners {
  glm::dvec3 low{HUGE_VAL}, high{-HUGE_VAL};

  void include(const glm::dvec3& place) {
    low = glm::min(low, place);
    high = glm::max(high, place);
  }
  double size(const glm::dvec3& stretch) const { return longest((high - low) * stretch); }
  /// Along the axis on which it is farthest; 0 inside.
  double distance_to(const glm::dvec3& place, const glm::dvec3& stretch) const {
    return longest(glm::abs(place - glm::clamp(place, low, high)) * stretch);
  }

  static double longest(const glm::dvec3& sides) { return std::max({sides.x, sides.y, sides.z}); }
};

template <class Includes>
Corners corners_of(const std::vector<glm::dvec3>& places, const Includes& includes) {
  Corners corners;
  for (const glm::dvec3& place : places) {
    if (includes(place)) corners.include(place);
  }
  return corners;
}

/// What is left when a share of the places is taken off each end of each axis.
Corners middle_of(const std::vector<glm::dvec3>& places, size_t one_in) {
  const auto trim = static_cast<std::ptrdiff_t>(std::max<size_t>(places.size() / one_in, 1));
  Corners middle;
  std::vector<double> values(places.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(places, values.begin(), [axis](const glm::dvec3& place) { return place[axis]; });
    std::ranges::nth_element(values, values.begin() + trim);
    middle.low[axis] = values[trim];
    std::ranges::nth_element(values, values.end() - 1 - trim);
    middle.high[axis] = values.end()[-1 - trim];
  }
  return middle;
}

/// A stray lies well outside the box that holds the middle nine tenths of each axis. But the thin edge of a
/// sweep is no stray, so all stay where that costs little.
void drop_strays(std::vector<glm::dvec3>& sample, const glm::dvec3& stretch) {
  const Corners middle = middle_of(sample, 20);
  const double reach = middle.size(stretch);
  const auto is_near = [&](const glm::dvec3& place) { return middle.distance_to(place, stretch) <= reach; };
  const double whole = corners_of(sample, [](const glm::dvec3&) { return true; }).size(stretch);
  if (reach > 0 && whole > 1.6 * corners_of(sample, is_near).size(stretch))
    std::erase_if(sample, std::not_fn(is_near));
}

/// More of them may go where most points lie in a speck of the whole.
void drop_outposts(std::vector<glm::dvec3>& sample, const glm::dvec3& stretch) {
  constexpr double kSpeck = 12, kReach = 0.5;
  const Corners middle = middle_of(sample, 10);
  const double size = middle.size(stretch);
  if (size == 0 || corners_of(sample, [](const glm::dvec3&) { return true; }).size(stretch) < kSpeck * size)
    return;
  std::erase_if(sample,
                [&](const glm::dvec3& place) { return middle.distance_to(place, stretch) > kReach * size; });
}

}  // namespace

std::vector<glm::dvec3> positions_of(const Cloud& cloud, std::span<const PointId> points) {
  std::vector<glm::dvec3> places(points.size());
  parallel_each(places.size(), 1024, [&](size_t i) { places[i] = cloud.position(points[i]); });
  return places;
}

std::vector<glm::dvec3> corners_of_layers(const Cloud& cloud, std::span<const size_t> layers) {
  std::vector<glm::dvec3> corners;
  for (const size_t layer : layers) {
    const Summary& file = cloud.layers[layer]->summary;
    for (int bits = 0; bits < 8 && file.points > 0; ++bits)
      corners.push_back(
          glm::mix(file.min, file.max, glm::bvec3((bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0)));
  }
  return corners;
}

std::vector<PointId> without_placeholders(const Cloud& cloud, std::vector<PointId> sample) {
  const auto is_far_out = [](double height) { return height <= -999 || height >= 9999; };
  const bool may_hold_zero = glm::all(glm::lessThanEqual(cloud.min, glm::dvec3(0)) &&
                                      glm::greaterThanEqual(cloud.max, glm::dvec3(0)));
  if (!may_hold_zero && !is_far_out(cloud.min.z) && !is_far_out(cloud.max.z)) return sample;

  const std::vector<glm::dvec3> places = positions_of(cloud, sample);
  std::vector<bool> is_dropped(places.size());
  const auto drop_if_apart = [&](const auto& is_suspect, const auto& is_apart) {
    Corners rest;
    size_t suspects = 0, others = 0;
    for (size_t i = 0; i < places.size(); ++i) {
      if (is_suspect(places[i])) {
        ++suspects;
      } else if (!is_dropped[i]) {
        ++others;
        rest.include(places[i]);
      }
    }
    if (suspects < 2 || others < 2 || !is_apart(rest)) return;
    for (size_t i = 0; i < places.size(); ++i) is_dropped[i] = is_dropped[i] || is_suspect(places[i]);
  };
  for (const double height : {cloud.min.z, cloud.max.z}) {
    if (!is_far_out(height)) continue;
    drop_if_apart(
        [&](const glm::dvec3& place) { return std::fabs(place.z - height) <= 1e-9 * std::fabs(height); },
        [&](const Corners& rest) {
          return std::max(rest.low.z - height, height - rest.high.z) > rest.high.z - rest.low.z;
        });
  }
  const glm::dvec3 unstretched(1);
  drop_if_apart(
      [&](const glm::dvec3& place) {
        return glm::length(place) <= 1e-12 * glm::length(cloud.max - cloud.min);
      },
      [&](const Corners& rest) {
        return rest.distance_to(glm::dvec3(0), unstretched) > rest.size(unstretched);
      });
  size_t index = 0;
  std::vector<PointId> kept;
  std::ranges::copy_if(sample, std::back_inserter(kept), [&](PointId) { return !is_dropped[index++]; });
  return kept;
}

Extent extent_of(std::vector<glm::dvec3> sample, const glm::dvec3& stretch) {
  if (sample.empty()) return {};
  if (sample.size() >= 10) drop_strays(sample, stretch);
  if (sample.size() >= 100) drop_outposts(sample, stretch);
  const Corners corners = corners_of(sample, [](const glm::dvec3&) { return true; });
  const glm::dvec3 median = median_of(sample);
  return {std::move(sample), corners.low, corners.high, median};
}

Range range_without_strays(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {};
  const auto trim = static_cast<std::ptrdiff_t>(values.size() / 50);
  std::ranges::nth_element(values, values.begin() + trim);
  const double low = values[trim];
  std::ranges::nth_element(values, values.end() - 1 - trim);
  const double high = values.end()[-1 - trim], reach = high - low;
  if (reach > 0)
    std::erase_if(values, [&](double value) { return value < low - reach || value > high + reach; });
  return {std::ranges::min(values), std::ranges::max(values)};
}

}  // namespace pixelrace
