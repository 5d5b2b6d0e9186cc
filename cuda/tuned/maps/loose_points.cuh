// Depth and index maps of points in any order. Each point is a read or an atomic at a random place, so the
// L2 cache's rate of those is the limit, and the cells must stay in that cache.
#pragma once

#include "cuda/kernels/maps/passes.hpp"
#include "cuda/tuned/warp.cuh"

namespace pixelrace {

constexpr uint32_t kNoPixel = ~0U;

/// From Hopper on, a kernel may be started while the one before it ends. It calls this before it touches
/// memory, and lets the next one start in turn.
__device__ __forceinline__ void follow_the_last_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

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
__device__ __forceinline__ RowPoint<T> point_or_none(const PointList& points, uint32_t index, bool streams) {
  if (index >= points.count) return {NAN, NAN, NAN, 0};
  if (!streams || points.is_sorted) return points.get<T>(index);
  const T* point = static_cast<const T*>(points.data) + index * points.row_stride;
  return {__ldcs(point), __ldcs(point + points.column_stride), __ldcs(point + 2 * points.column_stride),
          index};
}

constexpr uint32_t kLooseThreads = 256;

/// The cells of the cameras before and after those that are being drawn.
struct Chores {
  Cell* drawn = nullptr;
  float* depths = nullptr;
  uint32_t drawn_count = 0;
  Cell* next = nullptr;
  uint32_t next_count = 0;

  __device__ __forceinline__ void share_out() const {
    const uint32_t first = blockIdx.x * kLooseThreads + threadIdx.x, step = gridDim.x * kLooseThreads;
    for (uint32_t i = first; i < next_count; i += step) next[i] = kEmptyCell;
    for (uint32_t i = first; i < drawn_count; i += step) {
      const Cell cell = drawn[i];
      __stcs(depths + i, depth_in(cell)), __stcs(drawn + i, index_in(cell));
    }
  }
};

/// Neighbouring blocks take the same points for different cameras, so memory is read once for them all.
template <class T, bool kDistorts, int kEach>
__global__ void __launch_bounds__(kLooseThreads)
    draw_loose(const __grid_constant__ PointList points, const __grid_constant__ MapCameras views,
               uint32_t area, bool reads_first, bool streams, Cell* cells,
               const __grid_constant__ Chores chores) {
  follow_the_last_kernel();
  const uint32_t camera = blockIdx.x % views.count;
  const uint32_t first = blockIdx.x / views.count * (kLooseThreads * kEach) + threadIdx.x;
  RowPoint<T> own[kEach];
#pragma unroll
  for (int k = 0; k < kEach; ++k) own[k] = point_or_none<T>(points, first + k * kLooseThreads, streams);
  if (views.list == nullptr) return draw_together<kDistorts>(own, views.only, reads_first, cells);
  const MapCamera view = views.list[camera];
  draw_together<kDistorts>(own, view, reads_first, cells + size_t{camera} * area);
  chores.share_out();
}

constexpr int kCellsEach = 4;

/// It also zeroes `counter`, if there is one, which saves a launch.
__global__ void __launch_bounds__(kLooseThreads) clear_cells(Cell* cells, size_t count, uint32_t* counter) {
  follow_the_last_kernel();
  const size_t first = size_t{blockIdx.x} * (kLooseThreads * kCellsEach) + threadIdx.x;
  if (first == 0 && counter != nullptr) *counter = 0;
#pragma unroll
  for (int k = 0; k < kCellsEach; ++k) {
    if (first + k * kLooseThreads < count) cells[first + k * kLooseThreads] = kEmptyCell;
  }
}

__global__ void __launch_bounds__(kLooseThreads) resolve_cells(Cell* cells, float* depths, size_t count) {
  follow_the_last_kernel();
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
