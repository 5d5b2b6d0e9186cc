// A shuffled file gives tiles that each cover all of it thinly, and whose leaves hide nothing. Those are cut
// again by place.
#pragma once

#include "render/cloud/tiler.hpp"

namespace pixelrace {

/// The points with low <= p < high.
struct SpaceRegion {
  glm::dvec3 low{-INFINITY}, high{INFINITY};
};

/// Whether these tiles, all of one site, lie so much over one another that regrouping pays.
bool overlap(const std::vector<TilePtr>& tiles);

/// Regions that cover all of space, each with about `points_each` of the tiles' points.
std::vector<SpaceRegion> plan_regions(const std::vector<TilePtr>& tiles, size_t points_each);

struct Gathered {
  BigArray<Point> points;
  BigArray<uint32_t> rows;
};

Gathered gather_region(const std::vector<TilePtr>& tiles, const SpaceRegion& region);

}  // namespace pixelrace
