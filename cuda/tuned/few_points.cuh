// For a cloud so small that testing its leaves would take longer than drawing them all.
#pragma once

#include "cuda/tuned/tiles.cuh"
#include "cuda/tuned/warp.cuh"

namespace pixelrace {

constexpr uint32_t kFewPointsBlock = 256;
/// With this many, a warp takes one leaf.
constexpr uint32_t kPointsOfAThread = kLeafPoints / 32;

template <Sites kSites>
__global__ void __launch_bounds__(kFewPointsBlock)
    draw_few_points(const __grid_constant__ DeviceTiles tiles, Cell* cells) {
  const ClusterArrays tile = blockIdx.y == 0 ? tiles.first_tile : load_read_only(&tiles.tiles[blockIdx.y]);
  const uint32_t first = (blockIdx.x * blockDim.x + threadIdx.x) * kPointsOfAThread;
  if (first / kGroupPoints >= tile.group_count) return;
  const Projection projection = projection_for<kSites>(tiles, tile.site);
  constexpr uint32_t kNowhere = ~0U;
  Float3 places[kPointsOfAThread];
  uint32_t pixels[kPointsOfAThread];
  Cell own[kPointsOfAThread];
  tile.read_positions(first, kPointsOfAThread, places);
#pragma unroll
  for (uint32_t i = 0; i < kPointsOfAThread; ++i) {
    const Projected q = projection(places[i]);
    const bool is_shown = kSites != Sites::kAnyMasked || tile.shows(first + i);
    pixels[i] = is_shown && projection.sees(q) ? projection.index(q) : kNowhere;
    own[i] = make_cell(bits_of(q.depth), colour_at(tile.colours + 3 * (first + i)));
  }
  // Atomics on one pixel take turns, so a crowded leaf thins them out first. For any other that costs more
  // than it saves.
  const uint32_t probe = __shfl_sync(kAllLanes, pixels[0], 16);
  const bool is_crowded = __popc(__ballot_sync(kAllLanes, pixels[0] == probe)) >= 6;
#pragma unroll
  for (uint32_t i = 0; i < kPointsOfAThread; ++i) {
    const uint32_t depth = depth_of(own[i]);
    if (is_crowded && (depth != least_among(__match_any_sync(kAllLanes, pixels[i]), depth))) continue;
    if (pixels[i] != kNowhere && (!is_crowded || depth <= early_depth(cells, pixels[i])))
      atomic_min(&cells[pixels[i]], own[i]);
  }
}

}  // namespace pixelrace
