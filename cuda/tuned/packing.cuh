// The host's k-d partition and packing, on a GPU. A round of cutting sorts every part of a tile along its own
// longest side at once, by a key of the part's first leaf above the coordinate.
#pragma once

#include "cuda/kernels/clusters/encode.hpp"
#include "cuda/tuned/warp.cuh"

namespace pixelrace {

/// The leaves that are yet to be told apart from one leaf.
struct Part {
  uint32_t first, end;
};

struct Cutting {
  const Point* points;
  uint32_t count, leaf_count;
  Float3 scale;
  uint32_t coordinate_bits;
  Part* parts;
  /// Set if another round is needed.
  uint32_t* is_unfinished;
};

__device__ __forceinline__ void span_of_warp(float a, float b, float& low, float& high) {
  int32_t least = min(to_ordered(a), to_ordered(b)), most = max(to_ordered(a), to_ordered(b));
  for (uint32_t distance = 1; distance < 32; distance *= 2) {
    least = min(least, __shfl_xor_sync(kAllLanes, least, distance));
    most = max(most, __shfl_xor_sync(kAllLanes, most, distance));
  }
  low = from_ordered(least), high = from_ordered(most);
}

__device__ __forceinline__ Float3 place_of(const Point& point) { return {point.x, point.y, point.z}; }

__global__ void start_cutting(Cutting cutting, uint32_t* order) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < cutting.count) order[i] = i;
  if (i < cutting.leaf_count) cutting.parts[i] = {0, cutting.leaf_count};
}

/// A warp for each leaf. All those of a part take the same sample, and so agree on the cut.
__global__ void plan_cuts(Cutting cutting, const uint32_t* order, uint32_t* keys) {
  const uint32_t leaf = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (leaf >= cutting.leaf_count) return;
  const Part part = cutting.parts[leaf];
  const uint32_t first = part.first * kLeafPoints, size = min(part.end * kLeafPoints, cutting.count) - first;
  const Float3 a = place_of(cutting.points[order[first + sampled_place(lane, size)]]),
               b = place_of(cutting.points[order[first + sampled_place(lane + 32, size)]]);
  int axis = 0;
  float low = 0, high = 0, longest = -1, shortest = INFINITY, sum = 0;
  for (int candidate = 0; candidate < 3; ++candidate) {
    float from, to;
    span_of_warp(along(a, candidate), along(b, candidate), from, to);
    const float length = (to - from) * along(cutting.scale, candidate);
    if (length > longest) axis = candidate, low = from, high = to, longest = length;
    shortest = fminf(shortest, length), sum += length;
  }
  // What lies beyond the sample lies beyond the cuts too, so it may share the keys at the ends.
  const auto last_key = static_cast<float>((1U << cutting.coordinate_bits) - 1);
  const float per_unit = last_key / (high - low);
  for (uint32_t i = leaf * kLeafPoints + lane; i < min((leaf + 1) * kLeafPoints, cutting.count); i += 32) {
    const float key = (along(place_of(cutting.points[order[i]]), axis) - low) * per_unit;
    keys[i] = part.first << cutting.coordinate_bits | static_cast<uint32_t>(clamped(key, 0.0F, last_key));
  }
  if (lane != 0 || part.end - part.first == 1) return;

  const uint32_t unit = part.end - part.first > kGroupLeaves ? kGroupLeaves : 1;
  const auto cells = static_cast<uint32_t>(blocks_for(part.end - part.first, unit));
  const float middle = greater(sum - longest - shortest, 0.0F);
  const auto slabs = static_cast<uint32_t>(slab_count(1.0F, middle / longest, shortest / longest, cells));
  const auto start_of = [&](uint32_t slab) {
    return min(part.first + cells * slab / slabs * unit, part.end);
  };
  uint32_t slab = 0;
  while (start_of(slab + 1) <= leaf) ++slab;
  cutting.parts[leaf] = {start_of(slab), start_of(slab + 1)};
  if (start_of(slab + 1) - start_of(slab) > 1) *cutting.is_unfinished = 1;
}

/// A warp for each leaf. Scans are mostly seen from above, and from there the highest point hides the most.
__global__ void choose_seeds(const Point* points, uint32_t count, uint32_t* order) {
  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x, first = thread / 32 * kLeafPoints;
  if (first + kSeedPlace >= count) return;
  const uint32_t a = min(2 * thread, count - 1), b = min(2 * thread + 1, count - 1);
  const float z_a = points[order[a]].z, z_b = points[order[b]].z;
  float low, high;
  span_of_warp(z_a, z_b, low, high);
  const uint32_t highest = least_among(kAllLanes, z_a == high ? a : z_b == high ? b : ~0U);
  if (thread % 32 != 0 || highest == ~0U) return;
  const uint32_t seed = order[highest];
  order[highest] = order[first + kSeedPlace], order[first + kSeedPlace] = seed;
}

/// A block for each group, and a warp for each leaf. `used` counts the positions as Group::offset does.
__global__ void __launch_bounds__(32 * kGroupLeaves)
    pack_groups(const Point* points, const uint32_t* order, TileLayout layout, uint8_t* block,
                uint32_t* used) {
  __shared__ AxisSpans spans[3];
  __shared__ Group group;
  __shared__ Leaf leaves[kGroupLeaves];
  const uint32_t leaf = threadIdx.x / 32, lane = threadIdx.x % 32, first = blockIdx.x * kGroupPoints;
  if (threadIdx.x < 3) spans[threadIdx.x].least_step_code = ~0U;
  __syncthreads();

  Float3 mine[2];
  for (uint32_t k = 0; k < 2; ++k) {
    const uint32_t i = first + 2 * threadIdx.x + k, source = order[min(i, layout.points - 1)];
    const Point point = points[source];
    mine[k] = place_of(point);
    reinterpret_cast<uint32_t*>(block)[i] = source;
    for (uint32_t byte = 0; byte < 3 && layout.has_colours; ++byte)
      block[layout.colours() + 3 * i + byte] = point.colour >> 8 * byte;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const float a = along(mine[0], axis), b = along(mine[1], axis);
    float low, high;
    span_of_warp(a, b, low, high);
    const uint32_t code = least_among(kAllLanes, min(step_code(a), step_code(b)));
    if (lane != 0) continue;
    spans[axis].low[leaf] = low, spans[axis].high[leaf] = high;
    atomicMin(&spans[axis].least_step_code, code);
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    measure_group(spans, group, leaves);
    group.points = min(layout.points - first, kGroupPoints);
    group.offset = atomicAdd(used, group.bytes);
    reinterpret_cast<Group*>(block + layout.groups())[blockIdx.x] = group;
  }
  __syncthreads();
  if (lane == kSeedPlace / 2) {
    reinterpret_cast<Leaf*>(block + layout.leaves())[blockIdx.x * kGroupLeaves + leaf] = leaves[leaf];
    reinterpret_cast<Float3*>(block + layout.seeds())[blockIdx.x * kGroupLeaves + leaf] = mine[0];
  }

  auto* words = reinterpret_cast<uint32_t*>(block + layout.positions() + size_t{group.offset} * kGroupPoints);
  uint32_t* upper = words + kGroupPoints;
  for (uint32_t k = 0; k < 2; ++k) {
    const uint32_t i = 2 * threadIdx.x + k;
    if (group.bytes == kRawBytes) {
      words[i] = bits_of(mine[k].x), upper[i] = bits_of(mine[k].y),
      upper[kGroupPoints + i] = bits_of(mine[k].z);
      continue;
    }
    const uint64_t word = LeafEncoder(leaves[leaf], group.step)(mine[k]);
    words[i] = static_cast<uint32_t>(word);
    if (group.bytes == 5) reinterpret_cast<uint8_t*>(upper)[i] = word >> 32;
    if (group.bytes == 6) reinterpret_cast<uint16_t*>(upper)[i] = word >> 32;
    if (group.bytes == 8) upper[i] = word >> 32;
  }
}

}  // namespace pixelrace
