#include "render/model/extent.hpp"

#include <algorithm>
#include <glm/glm.hpp>

#include "cuda/base/parallel.hpp"
#include "render/core/statistics.hpp"

namespace pixelrace {
namespace {

double longest_side(const Bounds& box, const glm::dvec3& stretch) {
  return largest_of((box.max - box.min) * stretch);
}

/// Along the axis on which the place is farthest from the box; 0 inside.
double distance_from(const Bounds& box, const glm::dvec3& place, const glm::dvec3& stretch) {
  return largest_of(glm::abs(place - glm::clamp(place, box.min, box.max)) * stretch);
}

Bounds bounds_of(const std::vector<glm::dvec3>& places) {
  Bounds bounds;
  for (const glm::dvec3& place : places) bounds.include(place);
  return bounds;
}

/// What is left when a share of the places is taken off each end of each axis.
Bounds middle_of(const std::vector<glm::dvec3>& places, size_t one_in) {
  const size_t trim = std::max<size_t>(places.size() / one_in, 1);
  Bounds middle;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> values = coordinates_on(axis, places);
    middle.min[axis] = nth_smallest(values, trim);
    middle.max[axis] = nth_smallest(values, values.size() - 1 - trim);
  }
  return middle;
}

/// A stray lies well outside the box that holds the middle nine tenths of each axis. But the thin edge of a
/// sweep is no stray, so all stay where that costs little.
void drop_strays(std::vector<glm::dvec3>& sample, const glm::dvec3& stretch) {
  const Bounds middle = middle_of(sample, 20);
  const double reach = longest_side(middle, stretch);
  std::vector<glm::dvec3> near = sample;
  std::erase_if(near, [&](const glm::dvec3& place) { return distance_from(middle, place, stretch) > reach; });
  if (reach > 0 && longest_side(bounds_of(sample), stretch) > 1.6 * longest_side(bounds_of(near), stretch))
    sample = std::move(near);
}

/// More of them may go where most points lie in a speck of the whole.
void drop_outposts(std::vector<glm::dvec3>& sample, const glm::dvec3& stretch) {
  constexpr double kSpeck = 12, kReach = 0.5;
  const Bounds middle = middle_of(sample, 10);
  const double size = longest_side(middle, stretch);
  if (size == 0 || longest_side(bounds_of(sample), stretch) < kSpeck * size) return;
  std::erase_if(
      sample, [&](const glm::dvec3& place) { return distance_from(middle, place, stretch) > kReach * size; });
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
    Bounds rest;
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
        [&](const Bounds& rest) {
          return std::max(rest.min.z - height, height - rest.max.z) > rest.max.z - rest.min.z;
        });
  }
  const glm::dvec3 unstretched(1);
  drop_if_apart(
      [&](const glm::dvec3& place) {
        return glm::length(place) <= 1e-12 * glm::length(cloud.max - cloud.min);
      },
      [&](const Bounds& rest) {
        return distance_from(rest, glm::dvec3(0), unstretched) > longest_side(rest, unstretched);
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
  const Bounds bounds = bounds_of(sample);
  const glm::dvec3 median = median_of(sample);
  return {std::move(sample), bounds.min, bounds.max, median};
}

Range range_without_strays(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {};
  const size_t trim = values.size() / 50;
  const double low = nth_smallest(values, trim), high = nth_smallest(values, values.size() - 1 - trim);
  const double reach = high - low;
  if (reach > 0)
    std::erase_if(values, [&](double value) { return value < low - reach || value > high + reach; });
  return {std::ranges::min(values), std::ranges::max(values)};
}

}  // namespace pixelrace
