#pragma once

#include "cuda/tuned/leaf_drawer.cuh"
#include "cuda/tuned/leaf_pool.cuh"
#include "cuda/tuned/visible_groups.cuh"

namespace pixelrace {

constexpr int kWarpsPerBlock = 4;
/// Any more, and the kernel spills registers.
constexpr int kBlocksPerMultiprocessor = 6;
/// One counter of claims would be the bottleneck, so each warp of a block has its own, this far apart.
constexpr uint32_t kClaimStride = 64;
/// The bins, the count and the claims.
constexpr uint32_t kCounters = kBins + 1 + kWarpsPerBlock * kClaimStride;

constexpr uint32_t kNoKind = ~0U;
/// A warp claims up to this many groups at a time, and a lane for each makes its GroupInfo.
constexpr uint32_t kMostClaimed = 8;
/// Groups differ in cost, so each warp must get several turns for all to end together.
constexpr uint32_t kLeastTurns = 15;

template <class Work, Sites kSites>
__global__ void __launch_bounds__(32 * kWarpsPerBlock, kBlocksPerMultiprocessor)
    visit_groups(const __grid_constant__ DeviceTiles tiles, VisibleGroups visible,
                 typename Work::Target target) {
  using Pool = LeafPool<Work, kSites == Sites::kAnyMasked>;
  __shared__ typename Pool::Scratch scratch[kWarpsPerBlock];
  __shared__ GroupInfo all_infos[kWarpsPerBlock][kMostClaimed];
  const uint32_t lane = threadIdx.x % 32, warp = warp_in_block();
  Pool pool(target, scratch[warp]);
  GroupInfo* infos = all_infos[warp];
  const uint32_t count = *visible.count, warps = gridDim.x * kWarpsPerBlock;
  const uint32_t share = clamped(count / (kLeastTurns * warps), 1U, kMostClaimed);

  uint32_t claim = blockIdx.x - gridDim.x, next = 0, claimed_count = 0;
  for (uint32_t kind = kNoKind;; ++next) {
    if (next == claimed_count) {
      const uint32_t first = ((gridDim.x + __shfl_sync(kAllLanes, claim, 0)) * kWarpsPerBlock + warp) * share;
      next = 0;
      claimed_count = min(share, count - min(first, count));
      // Claiming ahead hides the latency. An atomicAdd would be made warp-wide, and be waited for at once.
      if (lane == 0) claim = atomicInc(&visible.claimed[warp * kClaimStride], ~0U - 1);
      if (lane < claimed_count) {
        const Listed entry{__ldg(&visible.list[first + lane])};
        const ClusterArrays tile = load_read_only(&tiles.tiles[entry.tile()]);
        infos[lane] = GroupInfo::of(projection_for<kSites>(tiles, tile.site), tile, entry.place(),
                                    entry.coding(), entry.is_well_in_view());
      }
      __syncwarp();
    }
    const uint32_t next_kind = claimed_count == 0 ? kNoKind : __shfl_sync(kAllLanes, infos[next].kind, 0);
    if (next + 1 < claimed_count) prefetch(&infos[next + 1].leaves[lane]);
    if (kind != kNoKind)
      pool.work_down(projection_for<kSites>(tiles, kind / kCodings), kind % kCodings,
                     next_kind == kind ? pool.kMostWaiting : 0);
    kind = next_kind;
    if (kind == kNoKind) break;
    const Leaf leaf = load_streamed(&infos[next].leaves[lane]);
    pool.add(projection_for<kSites>(tiles, kind / kCodings), GroupInfo(infos[next]), true, leaf, lane, true);
  }
  pool.finish();
}

/// For a cloud so small that listing and seeding would take longer than they save, and whose groups would
/// not fill the GPU, and for a tile that is streamed. A warp takes one round of leaves.
template <Sites kSites>
__global__ void __launch_bounds__(32 * kWarpsPerBlock, kBlocksPerMultiprocessor)
    visit_few_groups(const __grid_constant__ DeviceTiles tiles, Cell* cells) {
  using Pool = LeafPool<LeafDrawer, kSites == Sites::kAnyMasked>;
  __shared__ typename Pool::Scratch scratch[kWarpsPerBlock];
  const ClusterArrays tile = load_read_only(&tiles.tiles[blockIdx.y]);
  const uint32_t lane = threadIdx.x % 32, warp = warp_in_block();
  const uint32_t first = (blockIdx.x * kWarpsPerBlock + warp) * kPatchesAtOnce,
                 own = first + lane % kPatchesAtOnce;
  if (first / kGroupLeaves >= tile.group_count) return;
  const Projection projection = projection_for<kSites>(tiles, tile.site);
  const GroupInfo group = GroupInfo::of(projection, tile, first / kGroupLeaves, 0, false);
  Pool pool(cells, scratch[warp]);
  pool.add(projection, group, lane < kPatchesAtOnce, load_read_only(&tile.leaves[own]), own % kGroupLeaves,
           false);
  pool.work_down(projection, unfolded_coding(group.bytes), 0);
  pool.finish();
}

}  // namespace pixelrace
