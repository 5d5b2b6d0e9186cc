#pragma once

#include "cuda/kernels/clusters/cull.hpp"
#include "render/model/model.hpp"

namespace pixelrace {

/// Calls `visit(index, fragment)` for all that the tile's points put in the view. Leaves that miss `bound`
/// are passed over.
template <class Visit>
void for_each_fragment(const PaintedTile& tile, size_t points, const View& view, const Projection& bound,
                       Visit visit) {
  const auto may_land = [&](const Box& box, const Group& group) {
    return !footprint(bound, box, Slack(bound, group)).pixels.empty();
  };
  for_each_leaf(tile.clusters, may_land, [&](size_t leaf) {
    for (size_t i = leaf * kLeafPoints; i < std::min((leaf + 1) * kLeafPoints, points); ++i)
      view.for_each_fragment(tile.point(i), [&](Fragment f) { visit(i, f); });
  });
}

}  // namespace pixelrace
