// The host's k-d partition, on a GPU. A round of cutting sorts every part of the points along its own longest
// side at once, by a key of the part's first leaf above the coordinate.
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

/// The span of the `a` and `b` of each run of `kLanes`.
template <uint32_t kLanes = 32>
__device__ __forceinline__ void span_of_warp(float a, float b, float& low, float& high) {
  int32_t least = min(to_ordered(a), to_ordered(b)), most = max(to_ordered(a), to_ordered(b));
  for (uint32_t distance = 1; distance < kLanes; distance *= 2) {
    least = min(least, __shfl_xor_sync(kAllLanes, least, distance));
    most = max(most, __shfl_xor_sync(kAllLanes, most, distance));
  }
  low = from_ordered(least);
  high = from_ordered(most);
}

__device__ __forceinline__ Float3 place_of(const Point& point) { return {point.x, point.y, point.z}; }

static __global__ void start_cutting(Cutting cutting, uint32_t* order) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < cutting.count) order[i] = i;
  if (i < cutting.leaf_count) cutting.parts[i] = {0, cutting.leaf_count};
}

/// A warp for each leaf. All those of a part take the same sample, and so agree on the cut.
template <class Key>
__global__ void plan_cuts(Cutting cutting, const uint32_t* order, Key* keys) {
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
    if (length > longest) {
      axis = candidate;
      low = from;
      high = to;
      longest = length;
    }
    shortest = fminf(shortest, length);
    sum += length;
  }
  // What lies beyond the sample lies beyond the cuts too, so it may share the keys at the ends.
  const auto last_key = static_cast<float>((1U << cutting.coordinate_bits) - 1);
  const float per_unit = last_key / (high - low);
  for (uint32_t i = leaf * kLeafPoints + lane; i < min((leaf + 1) * kLeafPoints, cutting.count); i += 32) {
    const float key = (along(place_of(cutting.points[order[i]]), axis) - low) * per_unit;
    keys[i] =
        Key{part.first} << cutting.coordinate_bits | static_cast<uint32_t>(clamped(key, 0.0F, last_key));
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

}  // namespace pixelrace
