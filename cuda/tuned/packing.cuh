// The host's packing of a tile, on a GPU.
#pragma once

#include "cuda/tuned/cutting.cuh"

namespace pixelrace {

/// A block for each whole leaf, and a thread for each point. It halves the leaf twice across its longest
/// side, so that its quarters are compact, and then puts the seed in its place.
__global__ void __launch_bounds__(kLeafPoints)
    arrange_leaves(const Point* points, Float3 scale, uint32_t* order) {
  __shared__ Float3 places[kLeafPoints];
  __shared__ uint32_t sources[kLeafPoints];
  const uint32_t own = threadIdx.x, lane = own % 32;
  order += blockIdx.x * kLeafPoints;
  sources[own] = order[own];
  places[own] = place_of(points[sources[own]]);
  __syncthreads();
  for (uint32_t size = kLeafPoints; size > kQuarterPoints; size /= 2) {
    const uint32_t first = own & ~(size - 1), source = sources[own];
    const Float3 place = places[own], other = places[own ^ (size - 32)];
    int axis = 0;
    float longest = -1;
    for (int candidate = 0; candidate < 3; ++candidate) {
      float low, high;
      span_of_warp(along(place, candidate), along(other, candidate), low, high);
      const float length = (high - low) * along(scale, candidate);
      if (length > longest) axis = candidate;
      longest = fmaxf(longest, length);
    }
    const float* values = &places[0].x + axis;
    const int32_t value = to_ordered(along(place, axis));
    uint32_t rank = first;
    for (uint32_t i = first; i < first + size; ++i) {
      const int32_t rival = to_ordered(values[3 * i]);
      rank += rival < value || (rival == value && i < own) ? 1 : 0;
    }
    __syncthreads();
    places[rank] = place;
    sources[rank] = source;
    __syncthreads();
  }
  // Scans are mostly seen from above, and from there the highest point hides the most.
  const float z_a = places[lane].z, z_b = places[lane + 32].z;
  float low, high;
  span_of_warp(z_a, z_b, low, high);
  const uint32_t seed = least_among(kAllLanes, z_a == high   ? lane
                                               : z_b == high ? lane + 32
                                                             : kLeafPoints - 1);
  // An exclusive or keeps the points of each quarter together.
  order[own ^ seed ^ kSeedPlace] = sources[own];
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
    spans[axis].low[leaf] = low;
    spans[axis].high[leaf] = high;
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
  QuarterBoxes& boxes = reinterpret_cast<QuarterBoxes*>(block + layout.quarters())[blockIdx.x];
  for (int axis = 0; axis < 3; ++axis) {
    constexpr uint32_t kLanes = kQuarterPoints / 2;
    float low, high;
    span_of_warp<kLanes>(along(mine[0], axis), along(mine[1], axis), low, high);
    if (lane % kLanes == 0)
      boxes.insets[axis][lane / kLanes][leaf] = InsetEncoder(group.box, axis)(low, high);
  }

  auto* words = reinterpret_cast<uint32_t*>(block + layout.positions() + size_t{group.offset} * kGroupPoints);
  uint32_t* upper = words + kGroupPoints;
  for (uint32_t k = 0; k < 2; ++k) {
    const uint32_t i = 2 * threadIdx.x + k;
    if (group.bytes == kRawBytes) {
      words[i] = bits_of(mine[k].x);
      upper[i] = bits_of(mine[k].y);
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
