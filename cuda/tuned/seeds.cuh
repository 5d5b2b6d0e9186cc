// Draws the depth of one real point from each leaf. A pixel with many points is then close to its final
// depth, so most leaves can be rejected unread. The colour stays at its maximum, and loses to the same
// point when its leaf is drawn.
#pragma once

#include "cuda/tuned/visible_groups.cuh"

namespace pixelrace {

/// Several groups at a time keep more loads in flight.
constexpr uint32_t kSeedBatch = 4;

template <Sites kSites>
__global__ void __launch_bounds__(256)
    draw_seeds(const __grid_constant__ DeviceTiles tiles, VisibleGroups visible, Cell* cells) {
  const uint32_t lane = threadIdx.x % 32, warps = gridDim.x * blockDim.x / 32, count = *visible.count;
  for (uint32_t first = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * kSeedBatch; first < count;
       first += warps * kSeedBatch) {
    Float3 seeds[kSeedBatch];
    uint32_t entries[kSeedBatch];
#pragma unroll
    for (uint32_t i = 0; i < kSeedBatch; ++i) {
      entries[i] = first + i < count ? __ldg(&visible.list[first + i]) : 0;
      if ((entries[i] & kSeeded) == 0) continue;
      const Float3* of_tile = tiles.tiles[tile_of(entries[i] & ~kSeeded)].seeds;
      const float* seed = &of_tile[place_in_tile(entries[i]) * kGroupLeaves + lane].x;
      seeds[i] = {__ldg(seed), __ldg(seed + 1), __ldg(seed + 2)};
    }
#pragma unroll
    for (uint32_t i = 0; i < kSeedBatch; ++i) {
      if ((entries[i] & kSeeded) == 0) continue;
      const Projection projection =
          projection_for<kSites>(tiles, tiles.tiles[tile_of(entries[i] & ~kSeeded)]);
      const Projected q = projection(seeds[i]);
      const uint32_t pixel = projection.draws(seeds[i], q) ? projection.index(q) : kOutOfView;
      const uint32_t depth = bits_of(q.depth);
      // Neighbouring leaves often share a pixel, and only the nearer needs an atomic.
      bool beaten = pixel == kOutOfView;
#pragma unroll
      for (uint32_t distance = 1; distance < 32; distance *= 2) {
        const bool same_pixel = __shfl_xor_sync(kAllLanes, pixel, distance) == pixel;
        beaten |= (__shfl_xor_sync(kAllLanes, depth, distance) < depth) & same_pixel;
      }
      if (!beaten) atomicMin(reinterpret_cast<uint32_t*>(cells + pixel) + 1, depth);
    }
  }
}

}  // namespace pixelrace
