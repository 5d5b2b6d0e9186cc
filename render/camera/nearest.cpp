// A Z-buffer whose cells hold a point's number where a frame's hold its colour.
#include "render/camera/nearest.hpp"

#include <tbb/parallel_sort.h>

#include "cuda/base/atomics.hpp"
#include "cuda/base/error.hpp"
#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "cuda/kernels/clusters/cull.hpp"
#include "cuda/kernels/resolve.hpp"

namespace pixelrace {
namespace {

struct SeenGroup {
  float nearest;
  uint32_t tile, group;
};

/// The number of each layer's row 0, when the rows of all are counted through.
std::vector<uint32_t> first_numbers_of(const Cloud& cloud) {
  std::vector<uint32_t> firsts;
  uint64_t rows = 0;
  for (const LayerPtr& layer : cloud.layers) {
    firsts.push_back(static_cast<uint32_t>(rows));
    rows += layer->pieces.empty() ? 0 : layer->pieces.back().end_row;
  }
  if (rows > UINT32_MAX) throw Error("an index needs fewer than 2^32 records in all the files");
  return firsts;
}

/// Front to back, so that near groups hide far ones.
std::vector<SeenGroup> groups_in_view(const Model& model, const std::vector<Projection>& sites) {
  std::vector<std::vector<SeenGroup>> by_tile(model.tiles.size());
  parallel_each(by_tile.size(), 1, [&](size_t tile) {
    const ClusterArrays& clusters = model.tiles[tile].clusters;
    const Projection& projection = sites[model.cloud->tiles[tile].site];
    if (!may_see(projection, model.cloud->tile(tile))) return;
    vectorised([&] {
      for (uint32_t index = 0; index < clusters.group_count; ++index) {
        const Group& group = clusters.groups[index];
        const Footprint seen = footprint(projection, group.box, Slack(projection, group));
        if (!seen.pixels.empty()) by_tile[tile].push_back({seen.nearest, static_cast<uint32_t>(tile), index});
      }
    });
  });
  std::vector<SeenGroup> all;
  for (const std::vector<SeenGroup>& groups : by_tile) all.insert(all.end(), groups.begin(), groups.end());
  tbb::parallel_sort(all, [](const SeenGroup& a, const SeenGroup& b) { return a.nearest < b.nearest; });
  return all;
}

/// Whether every pixel of the footprint already holds something nearer. A large one is not worth the test.
bool is_covered(const Footprint& seen, const PixelRect& rect, Cell* cells) {
  if (seen.pixels.area() > kLeafPoints) return false;
  for (int y = seen.pixels.top; y < seen.pixels.bottom; ++y) {
    for (int x = seen.pixels.left; x < seen.pixels.right; ++x) {
      if (bits_of(seen.nearest) <= depth_of(atomic_load(&cells[rect.index(x, y)]))) return false;
    }
  }
  return true;
}

void number_leaf(const Tile& tile, const ClusterArrays& clusters, size_t leaf, const Projection projection,
                 uint32_t first_number, Cell* cells) {
  const size_t first = leaf * kLeafPoints;
  const Group& group = clusters.groups[leaf / kGroupLeaves];
  const LeafDecoder decode(clusters.leaves[leaf], group.step);
  const uint8_t* planes = clusters.planes(group);
  std::array<uint32_t, kLeafPoints> pixels, depths;
  with_point_bytes(group.bytes, [&](auto bytes) {
    PR_LANES_ARE_INDEPENDENT
    for (size_t i = 0; i < kLeafPoints; ++i) {
      const Projected q =
          projection(read_position<decltype(bytes)::kValue>(planes, decode, first % kGroupPoints + i));
      const bool lands = projection.sees(q);
      pixels[i] = projection.index({lands ? q.u : static_cast<float>(projection.rect.left),
                                    lands ? q.v : static_cast<float>(projection.rect.top), 0});
      depths[i] = lands ? bits_of(q.depth) : kEmptyDepth;
    }
  });
  const LeafMask shown = clusters.mask_of(leaf);
  for (size_t i = 0; i < std::min<size_t>(kLeafPoints, tile.size() - first); ++i) {
    // Most points lose by their depth, and then their row is never read.
    if (depths[i] > depth_of(atomic_load(&cells[pixels[i]])) || depths[i] == kEmptyDepth ||
        (shown >> i & 1) == 0)
      continue;
    atomic_min(&cells[pixels[i]], make_cell(depths[i], first_number + tile.row(first + i)));
  }
}

void number_group(const Model& model, const SeenGroup& seen, const Projection& projection,
                  uint32_t first_number, Cell* cells) {
  const Tile& tile = model.cloud->tile(seen.tile);
  const ClusterArrays& clusters = model.tiles[seen.tile].clusters;
  const Group& group = clusters.groups[seen.group];
  const Slack slack(projection, group);
  if (is_covered(footprint(projection, group.box, slack), projection.rect, cells)) return;
  const size_t end = std::min<size_t>((seen.group + 1) * kGroupLeaves, blocks_for(tile.size(), kLeafPoints));
  for (size_t leaf = seen.group * kGroupLeaves; leaf < end; ++leaf) {
    if (clusters.mask_of(leaf) == 0) continue;
    const Footprint of_leaf = footprint(projection, clusters.leaves[leaf].box(group.step), slack);
    if (!of_leaf.pixels.empty() && !is_covered(of_leaf, projection.rect, cells))
      number_leaf(tile, clusters, leaf, projection, first_number, cells);
  }
}

/// The nearest point whose centre lands on each pixel of the projections' rect.
std::vector<Cell> nearest_centres(const Model& model, const std::vector<Projection>& sites,
                                  const std::vector<uint32_t>& firsts, const Progress& progress) {
  std::vector<Cell> centres(sites[0].rect.area(), kEmptyCell);
  const std::vector<SeenGroup> groups = groups_in_view(model, sites);
  // Threads take the groups in turn, since ranges of their own would begin at the back.
  std::atomic<size_t> next = 0;
  parallel_each(usable_cores(), 1, [&](size_t /*thread*/) {
    for (size_t index = next++; index < groups.size(); index = next++) {
      progress.check();
      const Cloud::Member& member = model.cloud->tiles[groups[index].tile];
      vectorised([&] {
        number_group(model, groups[index], sites[member.site], firsts[member.layer], centres.data());
      });
    }
  });
  return centres;
}

std::vector<Cell> spread_over(const View& view, const std::vector<Cell>& centres) {
  std::vector<Cell> cells(view.image.area(), kEmptyCell);
  const PixelRect& rect = view.projection.rect;
  const SpreadCentres spread{rect, view, centres.data(), cells.data()};
  parallel_each(rect.height(), 8, [&](size_t row) {
    for (int x = rect.left; x < rect.right; ++x) spread(x, rect.top + static_cast<int>(row));
  });
  return cells;
}

}  // namespace

Raster<uint64_t> nearest_ranks(const Model& model, const CameraView& sight, const Progress& progress) {
  const Cloud& cloud = *model.cloud;
  if (cloud.sites.empty()) return {sight.image.width(), sight.image.height(), kNoRank};
  std::vector<Projection> sites;
  sites.reserve(cloud.sites.size());
  for (const Site& site : cloud.sites) sites.push_back(sight.view_of(site).projection);
  const std::vector<uint32_t> firsts = first_numbers_of(cloud);

  Raster<uint64_t> ranks;
  ranks.width = sight.image.width();
  ranks.height = sight.image.height();
  ranks.pixels = nearest_centres(model, sites, firsts, progress);
  if (sight.splat.pixels > 1) ranks.pixels = spread_over({sites[0], sight.splat, sight.image}, ranks.pixels);
  static_assert(kNoRank == kEmptyCell);
  parallel_each(ranks.pixels.size(), 1 << 14, [&](size_t pixel) {
    if (ranks.pixels[pixel] == kEmptyCell) return;
    const uint32_t number = colour_of(ranks.pixels[pixel]);
    const uint64_t layer = std::ranges::upper_bound(firsts, number) - firsts.begin() - 1;
    ranks.pixels[pixel] = layer << 32 | (number - firsts[layer]);
  });
  return ranks;
}

}  // namespace pixelrace
