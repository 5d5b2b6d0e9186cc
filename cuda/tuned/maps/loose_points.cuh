// Depth and index maps of points in any order. Each point is a read or an atomic at a random place, so the
// L2 cache's rate of those is the limit, and the cells must stay in that cache.
#pragma once

#include "cuda/kernels/maps/passes.hpp"
#include "cuda/tuned/warp.cuh"

namespace pixelrace {

constexpr uint32_t kNoPixel = ~0U;

/// A thread's points go through each step together, so that their reads are in flight at once.
template <bool kDistorts, class T, int kCount>
__device__ __forceinline__ void draw_together(const RowPoint<T> (&points)[kCount], const MapCamera& view,
                                              bool reads_first, Cell* cells) {
  uint32_t pixels[kCount], depths[kCount], fronts[kCount];
#pragma unroll
  for (int k = 0; k < kCount; ++k) {
    const RowPoint<T>& p = points[k];
    const Projected q = view.of_anchored<kDistorts>(anchored(p.x, p.y, p.z, view.projection.anchor));
    pixels[k] = view.projection.sees(q) ? view.projection.index(q) : kNoPixel;
    depths[k] = bits_of(q.depth);
    fronts[k] = reads_first && pixels[k] != kNoPixel ? early_depth(cells, pixels[k]) : kEmptyDepth;
  }
#pragma unroll
  for (int k = 0; k < kCount; ++k) {
    if (pixels[k] != kNoPixel && depths[k] <= fronts[k])
      atomic_min(cells + pixels[k], make_cell(depths[k], points[k].row));
  }
}

/// Past the end, a point is NaN.
template <class T>
__device__ __forceinline__ RowPoint<T> point_or_none(const PointList& points, uint32_t index) {
  return index < points.count ? points.get<T>(index) : RowPoint<T>{NAN, NAN, NAN, 0};
}

constexpr uint32_t kLooseThreads = 256;

/// Neighbouring blocks take the same points for different cameras, so memory is read once for them all.
template <class T, bool kDistorts, int kEach>
__global__ void __launch_bounds__(kLooseThreads)
    draw_loose(const __grid_constant__ PointList points, const __grid_constant__ MapCameras views,
               uint32_t area, bool reads_first, Cell* cells) {
  const uint32_t camera = blockIdx.x % views.count;
  const uint32_t first = blockIdx.x / views.count * (kLooseThreads * kEach) + threadIdx.x;
  RowPoint<T> own[kEach];
#pragma unroll
  for (int k = 0; k < kEach; ++k) own[k] = point_or_none<T>(points, first + k * kLooseThreads);
  draw_together<kDistorts>(own, views[camera], reads_first, cells + size_t{camera} * area);
}

constexpr int kCellsEach = 4;

__global__ void __launch_bounds__(kLooseThreads) clear_cells(Cell* cells, size_t count) {
  const size_t first = size_t{blockIdx.x} * (kLooseThreads * kCellsEach) + threadIdx.x;
#pragma unroll
  for (int k = 0; k < kCellsEach; ++k) {
    if (first + k * kLooseThreads < count) cells[first + k * kLooseThreads] = kEmptyCell;
  }
}

__global__ void __launch_bounds__(kLooseThreads) resolve_cells(Cell* cells, float* depths, size_t count) {
  const size_t first = size_t{blockIdx.x} * (kLooseThreads * kCellsEach) + threadIdx.x;
  Cell own[kCellsEach];
#pragma unroll
  for (int k = 0; k < kCellsEach; ++k) {
    if (first + k * kLooseThreads < count) own[k] = cells[first + k * kLooseThreads];
  }
#pragma unroll
  for (int k = 0; k < kCellsEach; ++k) {
    const size_t i = first + k * kLooseThreads;
    if (i >= count) return;
    depths[i] = depth_in(own[k]);
    if (own[k] != kEmptyCell) cells[i] = index_in(own[k]);
  }
}

}  // namespace pixelrace
