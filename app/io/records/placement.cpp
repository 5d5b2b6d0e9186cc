#include "app/io/records/placement.hpp"

#include <algorithm>
#include <glm/common.hpp>

#include "app/io/files/blocks.hpp"

namespace pixelrace {
namespace {

/// Within this of zero, a float still resolves a tenth of a millimetre.
constexpr double kNearZero = 1024;

template <class Position>
std::vector<glm::dvec3> sample_of(size_t count, Position position) {
  std::vector<glm::dvec3> sample(std::min<size_t>(count, 1023));
  for (size_t i = 0; i < sample.size(); ++i) sample[i] = position(i * count / sample.size());
  return sample;
}

template <class Local>
void set_all(PointCloud& cloud, Progress& progress, Local local) {
  for_each_range(cloud.size(), progress, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) set_local(cloud, i, local(i));
  });
}

/// The median on each axis where the points lie far from zero for their spread, and 0 on the others.
glm::dvec3 choose_origin(std::vector<glm::dvec3> sample, double near_zero, bool is_round = false) {
  glm::dvec3 origin = median_of(sample);
  for (glm::dvec3& position : sample) position = glm::abs(position - origin);
  const glm::dvec3 deviation = median_of(sample);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(origin[axis]) <= std::max(near_zero, 4 * deviation[axis])) origin[axis] = 0;
    if (!is_round || deviation[axis] == 0) continue;
    const double unit = std::ldexp(1.0, std::ilogb(deviation[axis]) + 2);
    origin[axis] -= std::remainder(origin[axis], unit);
  }
  return origin;
}

/// Exact below 2^51, and unlike std::round not a library call.
double nearest_whole(double value) {
  constexpr double kShift = 0x1.8p52;
  return (value + kShift) - kShift;
}

glm::dvec3 nearest_steps(const glm::dvec3& position, double steps_per_unit) {
  const glm::dvec3 steps = position * steps_per_unit;
  return {nearest_whole(steps.x), nearest_whole(steps.y), nearest_whole(steps.z)};
}

/// Allows for the rounding of a decimal into a double.
bool is_on_grid(const glm::dvec3& position, double steps_per_unit) {
  const auto is_whole = [](double steps) {
    return std::abs(steps - nearest_whole(steps)) <= std::abs(steps) * (2 * DBL_EPSILON);
  };
  const glm::dvec3 steps = position * steps_per_unit;
  return is_whole(steps.x) && is_whole(steps.y) && is_whole(steps.z);
}

/// Stores whole steps if every position has few enough decimals for a float to count them.
bool place_on_decimal_grid(PointCloud& cloud, const std::vector<glm::dvec3>& sample, bool is_round,
                           Progress& progress) {
  const glm::dvec3 median = median_of(sample);
  for (const double per_unit : {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}) {
    const double unit = is_round ? kMaxExactSteps / 4 : 1;
    const glm::dvec3 centre = nearest_steps(median, per_unit / unit) * unit;
    const glm::dvec3 reach = glm::max(cloud.max * per_unit - centre, centre - cloud.min * per_unit);
    if (largest_of(reach) > kMaxExactSteps) return false;
    if (!std::ranges::all_of(sample, [&](const glm::dvec3& at) { return is_on_grid(at, per_unit); }))
      continue;
    if (!holds_for_all(cloud.size(), progress,
                       [&](size_t i) { return is_on_grid(unstashed(cloud, i), per_unit); })) {
      continue;
    }
    for_each_range(cloud.size(), progress, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        const glm::vec3 steps = nearest_steps(unstashed(cloud, i), per_unit) - centre;
        cloud.points[i] = {steps.x, steps.y, steps.z, cloud.points[i].colour};
      }
    });
    cloud.origin = centre / per_unit;
    cloud.scale = glm::dvec3(1 / per_unit);
    return true;
  }
  return false;
}

}  // namespace

void place_floats(PointCloud& cloud, Progress& progress) {
  const auto position = [&](size_t i) {
    return glm::dvec3(cloud.points[i].x, cloud.points[i].y, cloud.points[i].z);
  };
  cloud.origin = choose_origin(sample_of(cloud.size(), position), kNearZero);
  if (cloud.origin == glm::dvec3(0)) return;
  const auto local = [&](size_t i) { return position(i) - cloud.origin; };
  if (!holds_for_all(cloud.size(), progress, [&](size_t i) { return fits_floats(local(i)); })) {
    cloud.remainders.resize(cloud.size());
  }
  set_all(cloud, progress, local);
}

void place_doubles(PointCloud& cloud, bool declared_float, bool has_siblings, Progress& progress) {
  const auto position = [&](size_t i) { return unstashed(cloud, i); };
  const std::vector<glm::dvec3> sample = sample_of(cloud.size(), position);
  bool exact = true;
  // Far from zero, text that calls itself float often has more digits than a float, and needs them.
  if (declared_float && choose_origin(sample, kNearZero) == glm::dvec3(0)) {
    set_all(cloud, progress, position);
    cloud.min = {narrowed(cloud.min.x), narrowed(cloud.min.y), narrowed(cloud.min.z)};
    cloud.max = {narrowed(cloud.max.x), narrowed(cloud.max.y), narrowed(cloud.max.z)};
  } else if (!place_on_decimal_grid(cloud, sample, has_siblings, progress)) {
    cloud.origin = choose_origin(sample, 0, has_siblings);
    const auto local = [&](size_t i) { return position(i) - cloud.origin; };
    exact = holds_for_all(cloud.size(), progress, [&](size_t i) { return fits_floats(local(i)); });
    set_all(cloud, progress, local);
  }
  if (exact) cloud.remainders = BigArray<Float3>();
}

}  // namespace pixelrace
