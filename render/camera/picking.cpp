#include "render/camera/picking.hpp"

#include <mutex>

#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "cuda/kernels/clusters/cull.hpp"

namespace pixelrace {
namespace {

/// Calls `visit(index, fragment)` for all that the tile's points put in the view.
template <class Visit>
void for_each_fragment(const PaintedTile& tile, size_t points, const View& view, Visit visit) {
  const auto may_land = [&](const Box& box, const Group& group) {
    return !footprint(view.projection, box, Slack(view.projection, group)).pixels.empty();
  };
  for_each_leaf(tile.clusters, may_land, [&](size_t leaf) {
    for (size_t i = leaf * kLeafPoints; i < std::min((leaf + 1) * kLeafPoints, points); ++i)
      view.for_each_fragment(tile.point(i), [&](Fragment f) { visit(i, f); });
  });
}

}  // namespace

std::optional<PointId> pick(const Model& model, const CameraView& sight, int x, int y, int tolerance) {
  const PixelRect near = PixelRect{x, y, x + 1, y + 1}.grown(tolerance);
  const PixelRect window{greater(near.left, 0), greater(near.top, 0), lesser(near.right, sight.image.right),
                         lesser(near.bottom, sight.image.bottom)};
  if (window.empty()) return std::nullopt;

  const Cloud& cloud = *model.cloud;
  using SortKey = std::tuple<int, Cell, uint64_t>;  // the distance squared, the cell and the point's rank
  SortKey best{INT32_MAX, 0, 0};
  std::optional<PointId> found;
  std::mutex mutex;
  parallel_each(cloud.tiles.size(), 1, [&](size_t tile) {
    const View view = sight.within(window).view_of(cloud.sites[cloud.tiles[tile].site]);
    if (!may_see(view.projection, cloud.tile(tile))) return;
    SortKey own_best{INT32_MAX, 0, 0};
    PointId own;
    vectorised([&] {
      for_each_fragment(model.tiles[tile], cloud.tile(tile).size(), view, [&](size_t index, Fragment f) {
        const int dx = window.left + static_cast<int>(f.pixel) % window.width() - x;
        const int dy = window.top + static_cast<int>(f.pixel) / window.width() - y;
        const PointId point{static_cast<uint32_t>(tile), static_cast<uint32_t>(index)};
        const SortKey key{dx * dx + dy * dy, make_cell(f.depth, f.colour), cloud.rank(point)};
        if (key < own_best) {
          own_best = key;
          own = point;
        }
      });
    });
    const std::lock_guard lock(mutex);
    if (own_best < best) {
      best = own_best;
      found = own;
    }
  });
  return found;
}

}  // namespace pixelrace
