// Draws the depth of one real point from each leaf. A pixel with many points is then close to its final
// depth, so most leaves can be rejected unread. The colour stays at its maximum, and loses to the same
// point when its leaf is drawn.
#pragma once

#include "cuda/tuned/visible_groups.cuh"

namespace pixelrace {

/// Several groups at a time keep more loads in flight.
constexpr uint32_t kSeedBatch = 4;

constexpr uint32_t kSeedingBlock = 256;

/// Neighbouring leaves often share a pixel, and only the nearest needs an atomic. A warp finds it in shared
/// memory. No seed is needed for the picture, so pixels 16 apart may share a slot and depths may be rounded.
class SeedContest {
 public:
  static constexpr uint32_t kSide = 16;

  /// `slots` are the warp's own, and kSide squared.
  __device__ __forceinline__ explicit SeedContest(uint32_t* slots) : slots_(slots) {
    for (uint32_t slot = threadIdx.x % 32; slot < kSide * kSide; slot += 32) slots[slot] = kNoKey;
  }

  /// Every lane calls it.
  __device__ __forceinline__ bool wins(const Projected& q, bool is_seen) {
    // Each row is turned a little, so that a small group's pixels lie in different banks.
    const uint32_t row = floor_to_int(q.v), column = floor_to_int(q.u) + 4 * row;
    uint32_t& slot = slots_[row % kSide * kSide + column % kSide];
    const uint32_t key = is_seen ? bits_of(q.depth) / 32 * 32 + threadIdx.x % 32 : kNoKey;
    __syncwarp();
    atomicMin(&slot, key);
    __syncwarp();
    const bool has_won = is_seen & (slot == key);
    __syncwarp();
    if (has_won) slot = kNoKey;
    return has_won;
  }

 private:
  static constexpr uint32_t kNoKey = ~0U;

  uint32_t* slots_;
};

template <Sites kSites>
__global__ void __launch_bounds__(kSeedingBlock)
    draw_seeds(const __grid_constant__ DeviceTiles tiles, VisibleGroups visible, Cell* cells) {
  __shared__ uint32_t slots[kSeedingBlock / 32][SeedContest::kSide * SeedContest::kSide];
  SeedContest contest(slots[warp_in_block()]);
  follow_the_last_kernel();
  const uint32_t lane = threadIdx.x % 32, warps = gridDim.x * blockDim.x / 32, count = visible.counters->all;
  // A lane for each group finds its seeds, so that the warp waits once for them all.
  for (uint32_t first = blockIdx.x * blockDim.x / 32 + warp_in_block(); first < count; first += 32 * warps) {
    const Listed entry{first + lane * warps < count ? visible.list[first + lane * warps] : 0};
    const ClusterArrays& tile = tiles.tiles[entry.tile()];
    const auto own_seeds = reinterpret_cast<size_t>(tile.seeds + entry.place() * kGroupLeaves);
    const uint32_t own_site = tile.site;
    const auto own_masks =
        reinterpret_cast<size_t>(tile.masks != nullptr ? tile.masks + entry.place() * kGroupLeaves : nullptr);
    for (uint32_t left = __ballot_sync(kAllLanes, entry.is_seeded()); left != 0;) {
      Float3 seeds[kSeedBatch];
      int owners[kSeedBatch];
#pragma unroll
      for (uint32_t i = 0; i < kSeedBatch; ++i) {
        // The last is repeated to fill the batch.
        owners[i] = i == 0 || left != 0 ? 31 - __clz(left) : owners[i - 1];
        left &= ~(1U << owners[i]);
        const float* seed =
            reinterpret_cast<const float*>(__shfl_sync(kAllLanes, own_seeds, owners[i])) + 3 * lane;
        seeds[i] = {__ldcs(seed), __ldcs(seed + 1), __ldcs(seed + 2)};
        if constexpr (kSites == Sites::kAnyMasked) {
          const auto* masks = reinterpret_cast<const LeafMask*>(__shfl_sync(kAllLanes, own_masks, owners[i]));
          if (masks != nullptr && (masks[lane] >> kSeedPlace & 1) == 0) seeds[i].x = NAN;
        }
      }
#pragma unroll
      for (uint32_t i = 0; i < kSeedBatch; ++i) {
        if (i > 0 && owners[i] == owners[i - 1]) break;
        const Projection projection = projection_for<kSites>(
            tiles, reads_sites(kSites) ? __shfl_sync(kAllLanes, own_site, owners[i]) : 0);
        const Projected q = projection(seeds[i]);
        if (contest.wins(q, projection.sees(q)))
          atomicMin(reinterpret_cast<uint32_t*>(cells + projection.index(q)) + 1, bits_of(q.depth));
      }
    }
  }
}

}  // namespace pixelrace
