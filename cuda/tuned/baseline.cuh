// The benchmark's baseline, after Schuetz, Kerbl and Wimmer 2021: one thread for each point, an early read,
// and one atomic for all the lanes of a warp that hit the same pixel.
#pragma once

#include "cuda/tuned/warp.cuh"

namespace pixelrace {

__global__ void baseline_kernel(const Point* __restrict__ points, size_t count,
                                const __grid_constant__ Projection projection, Cell* cells) {
  const size_t thread = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const Point point = points[lesser(thread, count - 1)];
  const Projected q = projection({point.x, point.y, point.z});
  const uint32_t pixel = projection.index(q), depth = bits_of(q.depth);
  const bool contends = projection.sees(q) && depth <= early_depth(cells, pixel);
  const uint32_t contenders = __ballot_sync(kAllLanes, contends);
  if (contends && depth == least_among(__match_any_sync(contenders, pixel), depth)) {
    atomic_min(&cells[pixel], make_cell(depth, point.colour));
  }
}

}  // namespace pixelrace
