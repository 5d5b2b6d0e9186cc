// The host's packing of a tile, on a GPU.
#pragma once

#include "cuda/tuned/cutting.cuh"

namespace pixelrace {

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
  order[highest] = order[first + kSeedPlace];
  order[first + kSeedPlace] = seed;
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
