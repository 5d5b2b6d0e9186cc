#pragma once

#include "cuda/tuned/leaves.cuh"
#include "cuda/tuned/visible_groups.cuh"

namespace pixelrace {

constexpr int kWarpsPerBlock = 4;
/// Any more, and the kernel spills registers.
constexpr int kBlocksPerMultiprocessor = 6;
/// One counter of claims would be the bottleneck, so each warp of a block has its own, this far apart.
constexpr uint32_t kClaimStride = 64;
/// The bins, the count and the claims.
constexpr uint32_t kCounters = kDepthBins + 1 + kWarpsPerBlock * kClaimStride;

template <class T>
__device__ __forceinline__ T load_read_only(const T* from) {
  T value;
#pragma unroll
  for (uint32_t i = 0; i < sizeof(T) / sizeof(uint4); ++i)
    reinterpret_cast<uint4*>(&value)[i] = __ldg(reinterpret_cast<const uint4*>(from) + i);
  return value;
}

/// A warp takes a group: each lane tests one leaf, and then all draw the survivors.
template <Sites kSites>
__global__ void __launch_bounds__(32 * kWarpsPerBlock, kBlocksPerMultiprocessor)
    draw_groups(const __grid_constant__ DeviceTiles tiles, VisibleGroups visible, Cell* cells) {
  __shared__ WarpScratch scratch[kWarpsPerBlock];
  LeafDrawer drawer(cells, scratch[threadIdx.x / 32]);
  const uint32_t lane = threadIdx.x % 32;
  const uint32_t count = *visible.count, warps = gridDim.x * kWarpsPerBlock;

  uint32_t entry = blockIdx.x * kWarpsPerBlock + threadIdx.x / 32;
  const auto listed = [&](uint32_t at) { return at < count ? __ldg(&visible.list[at]) & ~kSeeded : 0; };
  // Groups differ in cost, so warps claim them as they go. Claiming ahead hides the atomic's latency, and
  // leaves time to fetch the next group's leaves.
  uint32_t next_entry = entry + warps, last_entry = next_entry + warps, claim = 0;
  uint32_t index = listed(entry), next_index = listed(next_entry);
  const uint32_t queue = threadIdx.x / 32;
  while (entry < count) {
    if (lane == 0) claim = atomicAdd(&visible.claimed[queue * kClaimStride], 1);
    const ClusterArrays tile = load_read_only(&tiles.tiles[tile_of(index)]);
    const Group group = load_read_only(&tile.groups[place_in_tile(index)]);
    const Leaf leaf = load_read_only(&tile.leaves[place_in_tile(index) * kGroupLeaves + lane]);
    const uint32_t last_index = listed(last_entry);
    const ClusterArrays next_tile = load_read_only(&tiles.tiles[tile_of(next_index)]);
    asm volatile(
        "prefetch.global.L2 [%0];" ::"l"(&next_tile.leaves[place_in_tile(next_index) * kGroupLeaves + lane]));

    drawer.draw(projection_for<kSites>(tiles, tile), {tile, place_in_tile(index), group}, group, true, leaf,
                lane, true);
    entry = next_entry, next_entry = last_entry, index = next_index, next_index = last_index;
    last_entry = __shfl_sync(kAllLanes, claim, 0) * kWarpsPerBlock + queue + 3 * warps;
  }
  drawer.finish();
}

/// For a cloud so small that listing and seeding would take longer than they save, and whose groups would
/// not fill the GPU. A warp takes `leaves_each` leaves.
template <Sites kSites>
__global__ void __launch_bounds__(32 * kWarpsPerBlock, kBlocksPerMultiprocessor)
    draw_few_groups(const __grid_constant__ DeviceTiles tiles, uint32_t leaves_each, Cell* cells) {
  __shared__ WarpScratch scratch[kWarpsPerBlock];
  const ClusterArrays tile = load_read_only(&tiles.tiles[blockIdx.y]);
  const uint32_t first = (blockIdx.x * kWarpsPerBlock + threadIdx.x / 32) * leaves_each,
                 lane = threadIdx.x % 32;
  const uint32_t place = first / kGroupLeaves, index = first + lane % leaves_each;
  if (place >= tile.group_count) return;
  const Group group = load_read_only(&tile.groups[place]);
  LeafDrawer drawer(cells, scratch[threadIdx.x / 32]);
  drawer.draw(projection_for<kSites>(tiles, tile), {tile, place, group}, group, lane < leaves_each,
              load_read_only(&tile.leaves[index]), index % kGroupLeaves, false);
  drawer.finish();
}

}  // namespace pixelrace
