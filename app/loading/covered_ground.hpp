#pragma once

#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

/// The ground that points cover, seen along z. It keeps a random sample of bounded size, which is the same in
/// whatever order the points come.
class CoveredGround {
 public:
  CoveredGround() = default;
  explicit CoveredGround(const PointCloud& piece);

  /// Ground that both cover counts once.
  void add(const CoveredGround& other);

  /// An estimate, in the square of the unit of x and y. It is 0 for points on a line along x or y.
  double area() const;

 private:
  /// Each point draws a ticket, and the sample is the points with the lowest.
  struct Drawn {
    uint64_t ticket = 0;
    double x = 0, y = 0;

    auto operator<=>(const Drawn&) const = default;
  };

  /// It is sorted, and has every point whose ticket is below `limit_`.
  std::vector<Drawn> sample_;
  uint64_t limit_ = UINT64_MAX;
  Bounds bounds_;
};

}  // namespace pixelrace
