#include "cuda/device/cluster_drawer.hpp"

#include <bit>

#include "cuda/device/launch.cuh"
#include "cuda/tuned/few_points.cuh"
#include "cuda/tuned/seeds.cuh"
#include "cuda/tuned/visit_groups.cuh"

namespace pixelrace {
namespace {

/// Up to these numbers of groups, draw_few_points and then visit_few_groups is the quickest.
constexpr size_t kVeryFewGroups = 1024, kFewGroups = 2048;

bool has_masks(const TileBatch& batch) {
  for (const PaintedTile& tile : batch.tiles) {
    if (tile.clusters.masks != nullptr) return true;
  }
  return false;
}

/// In all, and of the largest tile.
std::pair<size_t, size_t> groups_of(const TileBatch& batch) {
  size_t all = 0, most = 0;
  for (const PaintedTile& tile : batch.tiles) {
    all += tile.clusters.group_count;
    most = greater<size_t>(most, tile.clusters.group_count);
  }
  return {all, most};
}

template <class Use>
void with_sites(const TileBatch& batch, Use use) {
  if (has_masks(batch)) return use(std::integral_constant<Sites, Sites::kAnyMasked>());
  if (batch.sites.size() > 1) return use(std::integral_constant<Sites, Sites::kSeveral>());
  if (batch.sites[0].orthographic) return use(std::integral_constant<Sites, Sites::kOneOrthographic>());
  use(std::integral_constant<Sites, Sites::kOnePerspective>());
}

}  // namespace

ClusterDrawer::ClusterDrawer(Backend& backend, const Stream& stream)
    : stream_(stream), tiles_(backend), sites_(backend), scratch_(backend), counters_(backend) {
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, stream.device()),
        "counting multiprocessors");
  multiprocessors_ = count;
}

DeviceTiles ClusterDrawer::send(const TileBatch& batch) {
  bool is_sent = sent_.size() == batch.tiles.size();
  for (size_t i = 0; is_sent && i < batch.tiles.size(); ++i) is_sent = sent_[i] == batch.tiles[i].clusters;
  if (!is_sent) {
    std::vector<ClusterArrays> list = std::exchange(sent_, {});  // in case the upload fails
    list.clear();
    for (const PaintedTile& tile : batch.tiles) list.push_back(tile.clusters);
    tiles_.reserve(std::bit_ceil(list.size()));
    tiles_.mirror(list);
    sent_ = std::move(list);
  }
  return {tiles_.data(),
          static_cast<uint32_t>(sent_.size()),
          static_cast<uint32_t>(blocks_for(groups_of(batch).second, kCullingBlock) * kCullingBlock),
          batch.sites.size() > 1 || has_masks(batch) ? sites_.mirror(batch.sites) : nullptr,
          batch.sites[0],
          sent_[0]};
}

VisibleGroups ClusterDrawer::list_visible(const DeviceTiles& tiles, Cell* cells) {
  const size_t slots = size_t{tiles.count} * tiles.groups_each;
  cudaStream_t stream = stream_.use();
  if (!std::exchange(bins_are_empty_, false)) {
    overlaps_ = can_overlap(list_groups);
    check(cudaMemsetAsync(counters_.reserve(sizeof(ListCounters)), 0, sizeof(ListCounters), stream),
          "clearing the counters");
  }
  uint32_t* scratch = scratch_.reserve(std::bit_ceil(3 * slots));
  const VisibleGroups visible{reinterpret_cast<ListCounters*>(counters_.data()),
                              reinterpret_cast<Ticket*>(scratch), scratch + 2 * slots};
  const auto blocks = static_cast<unsigned>(slots / kCullingBlock);
  cull_groups<<<greater(blocks, multiprocessors_ * kBlocksPerMultiprocessor), kCullingBlock, 0, stream>>>(
      tiles, visible, cells);
  launch(overlaps_, stream, list_groups, blocks, kCullingBlock, visible);
  return visible;
}

void ClusterDrawer::draw(const TileBatch& batch, Cell* cells, bool clears) {
  if (batch.tiles.size() > kMostTilesAtOnce) {
    draw({batch.tiles.first(kMostTilesAtOnce), batch.sites}, cells, clears);
    return draw({batch.tiles.subspan(kMostTilesAtOnce), batch.sites}, cells, false);
  }
  const std::pair<size_t, size_t> counted = groups_of(batch);
  const size_t groups = counted.first, most_groups = counted.second;
  // Seeds lower a cell's depth and leave its colour, so they are for cells that hold no colour yet.
  const bool lists = clears && groups > kFewGroups;
  cudaStream_t stream = stream_.use();
  if (clears && !lists)
    check(cudaMemsetAsync(cells, 0xFF, batch.sites[0].rect.area() * sizeof(Cell), stream),
          "clearing the cells");
  if (groups == 0) return;
  const DeviceTiles tiles = send(batch);
  constexpr unsigned kThreads = 32 * kWarpsPerBlock;
  with_sites(batch, [&](auto sites) {
    constexpr Sites kSites = decltype(sites)::value;
    if (clears && groups <= kVeryFewGroups) {
      const dim3 grid(most_groups * kGroupPoints / kPointsOfAThread / kFewPointsBlock, tiles.count);
      return draw_few_points<kSites><<<grid, kFewPointsBlock, 0, stream>>>(tiles, cells);
    }
    if (!lists) {
      const dim3 grid(most_groups * kGroupLeaves / kPatchesAtOnce / kWarpsPerBlock, tiles.count);
      return visit_few_groups<kSites><<<grid, kThreads, 0, stream>>>(tiles, cells);
    }
    const VisibleGroups visible = list_visible(tiles, cells);
    launch(overlaps_, stream, draw_seeds<kSites>, multiprocessors_ * 16, kSeedingBlock, tiles, visible,
           cells);
    launch(overlaps_, stream, draw_groups<kSites>, multiprocessors_ * kBlocksPerMultiprocessor, kThreads,
           tiles, visible, cells);
    bins_are_empty_ = true;
  });
  check(cudaGetLastError(), "launching the cluster kernels");
}

void ClusterDrawer::sum_front_points(const TileBatch& batch, const Cell* centres, ColourSum* sums) {
  if (groups_of(batch).first == 0) return;
  if (batch.tiles.size() > kMostTilesAtOnce) {
    sum_front_points({batch.tiles.first(kMostTilesAtOnce), batch.sites}, centres, sums);
    return sum_front_points({batch.tiles.subspan(kMostTilesAtOnce), batch.sites}, centres, sums);
  }
  const DeviceTiles tiles = send(batch);
  const VisibleGroups visible = list_visible(tiles, nullptr);
  with_sites(batch, [&](auto sites) {
    launch(overlaps_, stream_.use(), sum_groups<decltype(sites)::value>,
           multiprocessors_ * kBlocksPerMultiprocessor, 32 * kWarpsPerBlock, tiles, visible,
           FrontSummer::Target{centres, sums});
  });
  bins_are_empty_ = true;
  check(cudaGetLastError(), "launching the averaging kernel");
}

}  // namespace pixelrace
