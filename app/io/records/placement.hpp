// Chooses a cloud's origin and scale, and narrows its positions to floats about them.
#pragma once

#include <bit>
#include <cfloat>

#include "cuda/base/progress.hpp"
#include "render/cloud/point_cloud.hpp"
#include "render/core/statistics.hpp"

namespace pixelrace {

/// The farthest whole number up to which a float holds them all.
constexpr double kMaxExactSteps = 1 << 24;

inline bool fits_floats(const glm::dvec3& local) {
  return narrowed(local.x) == local.x && narrowed(local.y) == local.y && narrowed(local.z) == local.z;
}

/// The origin is not known until a file has been read. Till then the 24 bytes of a double position lie in
/// the point's and the remainder's floats, which spares a second copy of the cloud.
inline void stash(const glm::dvec3& position, Point& point, Float3& remainder) {
  const auto split = [](double value, float& low, float& high) {
    const auto bits = std::bit_cast<uint64_t>(value);
    low = float_of(static_cast<uint32_t>(bits));
    high = float_of(static_cast<uint32_t>(bits >> 32));
  };
  split(position.x, point.x, remainder.x);
  split(position.y, point.y, remainder.y);
  split(position.z, point.z, remainder.z);
}

inline glm::dvec3 unstashed(const PointCloud& cloud, size_t index) {
  const auto join = [](float low, float high) {
    return std::bit_cast<double>(uint64_t{bits_of(high)} << 32 | bits_of(low));
  };
  const Point& point = cloud.points[index];
  const Float3& remainder = cloud.remainders[index];
  return {join(point.x, remainder.x), join(point.y, remainder.y), join(point.z, remainder.z)};
}

/// For points that hold the file's floats. They change only if they lie far from zero.
void place_floats(PointCloud& cloud, Progress& progress);

/// For points that hold stashed doubles. A piece that `has_siblings` gets a round origin, for them to share.
void place_doubles(PointCloud& cloud, bool declared_float, bool has_siblings, Progress& progress);

}  // namespace pixelrace
