// Lists the groups in view, roughly from front to back so that near ones can hide far ones.
#pragma once

#include "cuda/tuned/tiles.cuh"
#include "cuda/tuned/warp.cuh"

namespace pixelrace {

/// Eight to an octave of depth, from 2^-12 to 2^20. The order only affects speed.
constexpr uint32_t kDepthBins = 256;
constexpr uint32_t kOutOfView = ~0U;
/// Set on a listed group that is dense enough on screen for its seeds to hide something.
constexpr uint32_t kSeeded = 1U << 31;
constexpr int kLargestSeededArea = 100;

struct VisibleGroups {
  uint32_t* bin_sizes;
  uint32_t* count;
  /// How many of the listed groups the drawing warps have claimed.
  uint32_t* claimed;
  /// For each group: the seeded flag, its bin in bits 23 to 30, and its place within the bin.
  uint32_t* tickets;
  uint32_t* list;
};

/// A block of the culling kernels takes this many groups of one tile.
constexpr uint32_t kCullingBlock = kDepthBins;

/// The first blocks test the groups while all clear the cells, if there are any, which saves a launch.
__global__ void __launch_bounds__(kCullingBlock)
    cull_groups(const __grid_constant__ DeviceTiles tiles, VisibleGroups visible, Cell* cells) {
  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  const uint32_t cell_count = cells != nullptr ? static_cast<uint32_t>(tiles.first_site.rect.area()) : 0;
  for (uint32_t i = thread; i < cell_count; i += gridDim.x * blockDim.x) cells[i] = kEmptyCell;
  if (thread / tiles.groups_each >= tiles.count) return;
  const ClusterArrays& tile = tiles.tiles[thread / tiles.groups_each];
  if (thread % tiles.groups_each >= tile.group_count) {
    visible.tickets[thread] = kOutOfView;
    return;
  }

  const Group group = tile.groups[thread % tiles.groups_each];
  const Projection& projection = tiles.site_of(tile);
  const Footprint seen = clipped_footprint(projection, group.box, Slack(projection, group));
  if (seen.pixels.empty()) {
    visible.tickets[thread] = kOutOfView;
    return;
  }
  const int octave_eighths =
      static_cast<int>(bits_of(seen.nearest) >> 20) - static_cast<int>(bits_of(0x1p-12F) >> 20);
  const uint32_t bin = clamped(octave_eighths, 0, static_cast<int>(kDepthBins) - 1);
  const uint32_t peers = __match_any_sync(__activemask(), bin);
  const uint32_t lane = threadIdx.x % 32, leader = __ffs(peers) - 1;
  uint32_t first = 0;
  if (lane == leader) first = atomicAdd(&visible.bin_sizes[bin], __popc(peers));
  const uint32_t place = __shfl_sync(peers, first, leader) + __popc(peers & ((1U << lane) - 1));
  visible.tickets[thread] = (seen.pixels.area() <= kLargestSeededArea ? kSeeded : 0) | bin << 23 | place;
}

__global__ void __launch_bounds__(kCullingBlock) list_groups(uint32_t groups_each, VisibleGroups visible) {
  __shared__ uint32_t bin_starts[kDepthBins];
  __shared__ uint32_t warp_totals[kDepthBins / 32];
  const uint32_t size = visible.bin_sizes[threadIdx.x], lane = threadIdx.x % 32;
  uint32_t end = size;
  for (uint32_t distance = 1; distance < 32; distance *= 2) {
    const uint32_t below = __shfl_up_sync(kAllLanes, end, distance);
    if (lane >= distance) end += below;
  }
  if (lane == 31) warp_totals[threadIdx.x / 32] = end;
  __syncthreads();
  for (uint32_t warp = 0; warp < threadIdx.x / 32; ++warp) end += warp_totals[warp];
  bin_starts[threadIdx.x] = end - size;
  __syncthreads();

  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread == kDepthBins - 1) *visible.count = end;
  const uint32_t ticket = visible.tickets[thread];
  if (ticket == kOutOfView) return;
  visible.list[bin_starts[ticket >> 23 & (kDepthBins - 1)] + (ticket & 0x7FFFFF)] =
      (ticket & kSeeded) | (thread / groups_each * kTileGroups + thread % groups_each);
}

}  // namespace pixelrace
