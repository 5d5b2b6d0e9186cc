// SumFrontPoints for a GPU. A leaf's sums fit 16 bits, so a patch takes two atomics a point, and each of its
// pixels then takes two more.
#pragma once

#include "cuda/kernels/clusters/blend.hpp"
#include "cuda/tuned/draw_groups.cuh"

namespace pixelrace {

struct SumScratch {
  Survivors survivors;
  Patches red_green, blue_count;
};

__device__ __forceinline__ void add_to(ColourSum& sum, uint32_t red_green, uint32_t blue_count) {
  atomic_add(&sum.red_green, uint64_t{red_green >> 16} << 32 | (red_green & 0xFFFF));
  atomic_add(&sum.blue_count, uint64_t{blue_count >> 16} << 32 | (blue_count & 0xFFFF));
}

/// Calls `add(q, red_green, blue_count)` for those of a lane's points that are at the front.
template <uint32_t kBytes, bool kWhole, class Add>
__device__ __forceinline__ void for_front_points(const Projection& projection, const GroupData& data,
                                                 uint32_t group_points, const Survivor& s,
                                                 const Cell* centres, Add add) {
  const uint32_t first = s.index * kLeafPoints + threadIdx.x % kLeafLanes * kLanePoints;
  const LanePositions<kBytes> positions(data.planes, first);
  const LaneColours colours(data.colours, first);
  const LeafDecoder decode(s.leaf, data.step);
  Projected seen[kLanePoints];
  float fronts[kLanePoints];
#pragma unroll
  for (uint32_t i = 0; i < kLanePoints; ++i) {
    const Float3 p = positions.get(decode, i);
    seen[i] = projection(p);
    const bool counts = first + i < group_points && (kWhole || projection.draws(p, seen[i]));
    fronts[i] = counts ? float_of(early_depth(centres, projection.index(seen[i]))) : NAN;
  }
#pragma unroll
  for (uint32_t i = 0; i < kLanePoints; ++i) {
    const Rgb colour = colours.get(i);
    if (seen[i].depth <= back_of_surface(projection, fronts[i]))
      add(seen[i], __byte_perm(colour, 0, 0x4241), __byte_perm(colour, 1, 0x5054));
  }
}

template <Sites kSites>
__global__ void __launch_bounds__(32 * kWarpsPerBlock, kBlocksPerMultiprocessor)
    sum_front_groups(const __grid_constant__ DeviceTiles tiles, VisibleGroups visible, const Cell* centres,
                     ColourSum* sums) {
  __shared__ SumScratch all_scratch[kWarpsPerBlock];
  SumScratch& scratch = all_scratch[threadIdx.x / 32];
  const uint32_t lane = threadIdx.x % 32, count = *visible.count;
  scratch.red_green.fill(lane, 0), scratch.blue_count.fill(lane, 0);
  for (uint32_t entry = blockIdx.x * kWarpsPerBlock + threadIdx.x / 32; entry < count;
       entry += gridDim.x * kWarpsPerBlock) {
    const uint32_t index = __ldg(&visible.list[entry]) & ~kSeeded;
    const ClusterArrays tile = load_read_only(&tiles.tiles[tile_of(index)]);
    const Group group = load_read_only(&tile.groups[place_in_tile(index)]);
    const Leaf leaf = load_read_only(&tile.leaves[place_in_tile(index) * kGroupLeaves + lane]);
    const Projection projection = projection_for<kSites>(tiles, tile);
    const GroupData data(tile, place_in_tile(index), group);
    const Footprint seen = clipped_footprint(projection, leaf.box(group.step), Slack(projection, group));
    const auto hides = [&](uint32_t depth) {
      return seen.nearest > back_of_surface(projection, float_of(depth));
    };
    const bool survives = !seen.pixels.empty() && !is_hidden(seen.pixels, projection.rect, centres, hides);
    const Survivors::Counts counts = scratch.survivors.gather(survives, leaf, lane, seen);

    with_point_bytes(group.bytes, [&](auto bytes) {
      constexpr uint32_t kBytes = decltype(bytes)::kValue;
      const int patch = lane / kLeafLanes * kPatchSide;
      for (uint32_t first = 0; first < counts.patched; first += kLeavesAtOnce) {
        const uint32_t next = first + lane / kLeafLanes;
        const Survivor s = scratch.survivors.list[min(next, counts.patched - 1)];
        const int corner = patch - (s.top * kPatchPitch + s.left);
        for_front_points<kBytes, true>(projection, data, next < counts.patched ? group.points : 0, s, centres,
                                       [&](const Projected& q, uint32_t red_green, uint32_t blue_count) {
                                         const int slot =
                                             corner + floor_to_int(q.v) * kPatchPitch + floor_to_int(q.u);
                                         atomicAdd(&scratch.red_green.slots[slot], red_green);
                                         atomicAdd(&scratch.blue_count.slots[slot], blue_count);
                                       });
        __syncwarp();
        for (int row = 0, column = lane % kLeafLanes; row < s.rows; ++row) {
          uint32_t &red_green = scratch.red_green.slots[patch + row * kPatchPitch + column],
                   &blue_count = scratch.blue_count.slots[patch + row * kPatchPitch + column];
          if (blue_count == 0) continue;
          add_to(sums[projection.rect.index(s.left + column, s.top + row)], red_green, blue_count);
          red_green = blue_count = 0;
        }
        __syncwarp();
      }
      for (uint32_t next = lane / kLeafLanes; next < counts.direct; next += kLeavesAtOnce) {
        for_front_points<kBytes, false>(projection, data, group.points,
                                        scratch.survivors.list[kGroupLeaves - 1 - next], centres,
                                        [&](const Projected& q, uint32_t red_green, uint32_t blue_count) {
                                          add_to(sums[projection.index(q)], red_green, blue_count);
                                        });
      }
    });
    __syncwarp();
  }
}

}  // namespace pixelrace
