// The kernels that work through the list of groups, or through a tile that has none.
#pragma once

#include "cuda/tuned/dense_drawer.cuh"
#include "cuda/tuned/front_summer.cuh"
#include "cuda/tuned/leaf_drawer.cuh"
#include "cuda/tuned/leaf_pool.cuh"
#include "cuda/tuned/visible_groups.cuh"

namespace pixelrace {

/// Any more, and the kernel spills registers.
constexpr int kBlocksPerMultiprocessor = 6;

constexpr uint32_t kNoKind = ~0U;
/// A warp claims up to this many groups at a time, and a lane for each makes its GroupInfo.
constexpr uint32_t kMostClaimed = 8;
/// Groups differ in cost, so each warp must get several turns for all to end together.
constexpr uint32_t kLeastTurns = 15;

/// Where the groups that are drawn as dense begin in the list. A batch waits for memory many times, which
/// does not pay if each warp would get only a few after its sparse groups. They are then drawn as those are.
__device__ __forceinline__ uint32_t first_dense(const ListCounters& counters) {
  const uint32_t few = min(6 * gridDim.x * kWarpsPerBlock, 2 * counters.sparse);
  return counters.all - counters.sparse < few ? counters.all : counters.sparse;
}

template <class Work, Sites kSites>
struct SparseScratch {
  using Pool = LeafPool<Work, kSites == Sites::kAnyMasked>;

  typename Pool::Scratch pool;
  GroupInfo infos[kMostClaimed];
};

/// Takes the groups that are not dense, leaf by leaf.
template <class Work, Sites kSites>
__device__ __forceinline__ void visit_sparse_groups(const DeviceTiles& tiles, VisibleGroups visible,
                                                    typename Work::Target target,
                                                    SparseScratch<Work, kSites>& scratch, uint32_t warp) {
  const uint32_t lane = threadIdx.x % 32;
  typename SparseScratch<Work, kSites>::Pool pool(target, scratch.pool);
  GroupInfo* infos = scratch.infos;
  const uint32_t count = first_dense(*visible.counters), warps = gridDim.x * kWarpsPerBlock;
  const uint32_t share = clamped(count / (kLeastTurns * warps), 1U, kMostClaimed);

  uint32_t claim = blockIdx.x - gridDim.x, next = 0, claimed_count = 0;
  for (uint32_t kind = kNoKind;; ++next) {
    if (next == claimed_count) {
      const uint32_t first = ((gridDim.x + __shfl_sync(kAllLanes, claim, 0)) * kWarpsPerBlock + warp) * share;
      next = 0;
      claimed_count = min(share, count - min(first, count));
      // Claiming ahead hides the latency. An atomicAdd would be made warp-wide, and be waited for at once.
      if (lane == 0) claim = atomicInc(&visible.counters->claims[warp].sparse, ~0U - 1);
      if (lane < claimed_count) {
        const Listed entry{visible.list[first + lane]};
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

template <Sites kSites>
__device__ __forceinline__ void draw_dense_groups(const DeviceTiles& tiles, VisibleGroups visible,
                                                  Cell* cells, typename DenseDrawer<kSites>::Scratch& scratch,
                                                  uint32_t warp) {
  using Drawer = DenseDrawer<kSites>;
  Drawer drawer(tiles, cells, scratch);
  const uint32_t lane = threadIdx.x % 32, start = first_dense(*visible.counters),
                 listed = visible.counters->all - start;
  // The list is dealt out to the counters in runs, so that a claim holds neighbours.
  constexpr uint32_t kRun = Drawer::kMostGroups;
  const int each = listed / kWarpsPerBlock;
  // A power of two leaves no lane without a group.
  const auto claim_size = [](float most) -> uint32_t {
    const float size = clamped<float>(most, 1, Drawer::kMostGroups);
    return __shfl_sync(kAllLanes, floor_to_int(float_of(bits_of(size) & 0xFFU << 23)), 0);
  };
  // Preparing a batch costs the same for any size, so a longer list takes larger claims at its two ends.
  const uint32_t least = claim_size(fminf(sqrtf(1.7F * each * reciprocal(gridDim.x)), 8));
  for (uint32_t wanted = least, first = blockIdx.x * least;;) {
    const uint32_t own = first + lane, index = (own / kRun * kWarpsPerBlock + warp) * kRun + own % kRun;
    const bool has_entry = lane < wanted && index < listed;
    const uint32_t count = __popc(__ballot_sync(kAllLanes, has_entry));
    if (count == 0) break;
    const uint32_t slots = drawer.draw({has_entry ? visible.list[start + index] : 0}, count);

    // The next claim is what should make one batch. Near the end it is less, so that all warps end together.
    const int unclaimed = each - static_cast<int>(first + gridDim.x * wanted);
    const float fair = fmaxf(unclaimed * reciprocal(2 * gridDim.x) + 0.5F, least);
    wanted = claim_size(fminf(fair, Drawer::kSlots * count * reciprocal(slots)));
    if (lane == 0) first = atomicAdd(&visible.counters->claims[warp].dense, wanted);
    first = gridDim.x * least + __shfl_sync(kAllLanes, first, 0);
  }
}

/// The sparse groups go first, since they are mostly nearer.
template <Sites kSites>
__global__ void __launch_bounds__(32 * kWarpsPerBlock, kBlocksPerMultiprocessor)
    draw_groups(const __grid_constant__ DeviceTiles tiles, VisibleGroups visible, Cell* cells) {
  __shared__ union {
    SparseScratch<LeafDrawer, kSites> sparse;
    typename DenseDrawer<kSites>::Scratch dense;
  } scratch[kWarpsPerBlock];
  const uint32_t warp = warp_in_block();
  follow_the_last_kernel();
  visible.empty_bins();
  visit_sparse_groups(tiles, visible, cells, scratch[warp].sparse, warp);
  __syncwarp();
  draw_dense_groups<kSites>(tiles, visible, cells, scratch[warp].dense, warp);
}

template <Sites kSites>
__global__ void __launch_bounds__(32 * kWarpsPerBlock, kBlocksPerMultiprocessor)
    sum_groups(const __grid_constant__ DeviceTiles tiles, VisibleGroups visible, FrontSummer::Target target) {
  __shared__ SparseScratch<FrontSummer, kSites> scratch[kWarpsPerBlock];
  const uint32_t warp = warp_in_block();
  follow_the_last_kernel();
  visible.empty_bins();
  visit_sparse_groups(tiles, visible, target, scratch[warp], warp);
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
