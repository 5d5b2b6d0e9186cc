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
/// Testing more pixels than this costs about as much as drawing the leaf.
constexpr int kLargestTestedArea = 64;

/// Whether every pixel under the footprint already holds something nearer. An equal depth does not hide,
/// since the colour may still win the tie.
__device__ __forceinline__ bool is_hidden(const Footprint& seen, const PixelRect& rect, const Cell* cells) {
  const PixelRect& pixels = seen.pixels;
  if (pixels.width() * pixels.height() > kLargestTestedArea) return false;
  const uint32_t nearest = bits_of(seen.nearest);
  // Two by two, so that the usual leaf takes one round of loads.
  for (int y = pixels.top; y < pixels.bottom; y += 2) {
    const uint32_t below = y + 1 < pixels.bottom ? rect.width() : 0;
    for (int x = pixels.left; x < pixels.right; x += 2) {
      const uint32_t at = rect.index(x, y), beside = x + 1 < pixels.right ? 1 : 0;
      const uint32_t farthest =
          max(max(early_depth(cells, at), early_depth(cells, at + beside)),
              max(early_depth(cells, at + below), early_depth(cells, at + below + beside)));
      if (nearest <= farthest) return false;
    }
  }
  return true;
}

/// A warp takes a group: each lane tests one leaf, and then all draw the survivors.
template <bool kOrthographic>
__global__ void __launch_bounds__(32 * kWarpsPerBlock, kBlocksPerMultiprocessor)
    draw_groups(const __grid_constant__ ClusterArrays clusters, Projection projection, VisibleGroups visible,
                Cell* cells) {
  projection.orthographic = kOrthographic;  // known to the compiler from here on
  __shared__ WarpScratch all_scratch[kWarpsPerBlock];
  WarpScratch& scratch = all_scratch[threadIdx.x / 32];
  LeafDrawer drawer(clusters, projection, cells, scratch);
  const uint32_t lane = threadIdx.x % 32, lanes_below = (1U << lane) - 1;
  const uint32_t count = *visible.count, warps = gridDim.x * kWarpsPerBlock;

  uint32_t entry = blockIdx.x * kWarpsPerBlock + threadIdx.x / 32;
  uint32_t next_index = entry < count ? __ldg(&visible.list[entry]) & ~kSeeded : 0;
  // Groups differ in cost, so warps claim them as they go. Claiming two ahead hides the atomic's latency.
  uint32_t next_entry = entry + warps, claim = 0;
  const uint32_t queue = threadIdx.x / 32;
  const auto claimed_entry = [&] {
    return __shfl_sync(kAllLanes, claim, 0) * kWarpsPerBlock + queue + 2 * warps;
  };
  for (; entry < count; entry = next_entry, next_entry = claimed_entry()) {
    if (lane == 0) claim = atomicAdd(&visible.claimed[queue * kClaimStride], 1);
    const uint32_t group_index = next_index;
    const Group group = clusters.groups[group_index];
    const Leaf leaf = clusters.leaves[group_index * kGroupLeaves + lane];
    if (next_entry < count) next_index = __ldg(&visible.list[next_entry]) & ~kSeeded;

    const Footprint seen = clipped_footprint(projection, leaf.box(group.step), Slack(projection, group));
    const PixelRect& pixels = seen.pixels;
    const bool survives = !pixels.empty() && !is_hidden(seen, projection.rect, cells);
    const bool tiled = seen.whole && pixels.width() <= kTileSide && pixels.height() <= kTileSide &&
                       pixels.right < 32767 && pixels.bottom < 32767 &&
                       bits_of(seen.farthest) - bits_of(seen.nearest) < (kEmptyKey >> kPlaceBits);
    const uint32_t tiled_lanes = __ballot_sync(kAllLanes, survives && tiled);
    const uint32_t direct_lanes = __ballot_sync(kAllLanes, survives && !tiled);
    asm volatile("prefetch.global.L2 [%0];" ::"l"(&clusters.leaves[next_index * kGroupLeaves + lane]));
    if ((tiled_lanes | direct_lanes) == 0) continue;
    if (survives) {
      const uint8_t* words = clusters.planes(group) + lane * kLeafPoints * 4;
      asm volatile("prefetch.global.L2 [%0];" ::"l"(words));
      asm volatile("prefetch.global.L2 [%0];" ::"l"(words + 128));
      const uint32_t pitch_log2 = 32 - __clz(pixels.width() - 1);
      const uint32_t place =
          tiled ? __popc(tiled_lanes & lanes_below) : kGroupLeaves - 1 - __popc(direct_lanes & lanes_below);
      scratch.survivors[place] = {leaf,
                                  lane,
                                  bits_of(seen.nearest),
                                  static_cast<short>(pixels.left),
                                  static_cast<short>(pixels.top),
                                  static_cast<uint8_t>(pitch_log2),
                                  static_cast<uint8_t>(pixels.height() << pitch_log2)};
    }
    __syncwarp();
    with_point_bytes(group.bytes, [&](auto bytes) {
      drawer.draw_tiled<decltype(bytes)::kValue>(group, group_index, __popc(tiled_lanes));
      drawer.draw_direct<decltype(bytes)::kValue>(group, group_index, __popc(direct_lanes));
    });
    __syncwarp();
  }
  drawer.finish();
}

}  // namespace pixelrace
