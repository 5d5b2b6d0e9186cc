// Depth and index maps of points in any order. Each point is a read or an atomic at a random place, so the
// L2 cache's rate of those is the limit, and the cells must stay in that cache.
#pragma once

#include <cooperative_groups.h>

#include "cuda/kernels/maps/passes.hpp"
#include "cuda/tuned/overlap.cuh"
#include "cuda/tuned/warp.cuh"

namespace pixelrace {

constexpr uint32_t kNoPixel = ~0U;

constexpr uint32_t kLooseThreads = 256;

/// A point that is not seen has kNoPixel.
template <bool kDistorts, class T>
__device__ __forceinline__ Fragment fragment_of(const RowPoint<T>& point, const MapCamera& view) {
  const Projected q =
      view.of_anchored<kDistorts>(anchored(point.x, point.y, point.z, view.projection.anchor));
  return {view.projection.sees(q) ? view.projection.index(q) : kNoPixel, bits_of(q.depth), point.row};
}

/// Through one pointer for both, a lone camera would be loaded, and not be the instructions' own operands.
template <bool kDistorts, class T>
__device__ __forceinline__ Fragment fragment_of(const RowPoint<T>& point, const MapCameras& views,
                                                uint32_t camera) {
  return views.list == nullptr ? fragment_of<kDistorts>(point, views.only)
                               : fragment_of<kDistorts>(point, views.list[camera]);
}

/// `front` is no nearer than what the pixel holds.
__device__ __forceinline__ void compete(const Fragment& fragment, uint32_t front, Cell* cells) {
  if (fragment.pixel != kNoPixel && fragment.depth <= front)
    atomic_min(cells + fragment.pixel, make_cell(fragment.depth, fragment.colour));
}

/// Every lane of a warp calls it, with neighbouring rows.
__device__ __forceinline__ void store_checksum(uint32_t hash, uint32_t row, uint32_t rows,
                                               uint32_t* checksums) {
  static_assert(kChecksumPoints == 32);
  uint32_t sum = row < rows ? hash : 0;
#if __CUDA_ARCH__ >= 800
  sum = __reduce_add_sync(kAllLanes, sum);
#else
  for (int apart = 16; apart > 0; apart /= 2) sum += __shfl_xor_sync(kAllLanes, sum, apart);
#endif
  if (row % kChecksumPoints == 0 && row < rows) checksums[row / kChecksumPoints] = sum;
}

/// Neighbouring blocks take the same points for different cameras, so memory is read once for them all.
///
/// A read costs nearly what an atomic does, so it pays only where few points still win. That is so from the
/// row `first_to_read` on, and sooner if the points crowd onto part of the image: a lane of each warp finds
/// out.
template <class T, bool kDistorts>
__global__ void __launch_bounds__(kLooseThreads)
    draw_loose(const __grid_constant__ PointList points, const __grid_constant__ MapCameras views,
               uint32_t first_to_read, Cell* all_cells, uint32_t* checksums) {
  follow_the_last_kernel();
  const uint32_t camera = blockIdx.x % views.count,
                 i = blockIdx.x / views.count * kLooseThreads + threadIdx.x;
  const RowPoint<T> point = i < points.count ? points.get<T>(i) : RowPoint<T>{NAN, NAN, NAN, 0};
  if (checksums != nullptr && camera == 0) store_checksum(hash_of(point), i, points.count, checksums);
  const Fragment own = fragment_of<kDistorts>(point, views, camera);
  const bool is_seen = own.pixel != kNoPixel;
  Cell* cells = views.image_of(camera, all_cells);
  bool reads = i - threadIdx.x >= first_to_read;
  if (!reads) {
    const bool wins = threadIdx.x % 32 == 0 && is_seen && own.depth <= early_depth(cells, own.pixel);
    reads = __syncthreads_count(wins) <= 1;
  }
  compete(own, reads && is_seen ? early_depth(cells, own.pixel) : kEmptyDepth, cells);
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

/// Resolves kCellsEach cells that lie `stride` apart.
__device__ __forceinline__ void resolve_some(Cell* cells, float* depths, size_t first, size_t stride,
                                             size_t count) {
  Cell own[kCellsEach];
#pragma unroll
  for (int k = 0; k < kCellsEach; ++k) {
    if (first + k * stride < count) own[k] = cells[first + k * stride];
  }
#pragma unroll
  for (int k = 0; k < kCellsEach; ++k) {
    const size_t i = first + k * stride;
    if (i >= count) return;
    depths[i] = depth_in(own[k]);
    if (own[k] != kEmptyCell) cells[i] = index_in(own[k]);
  }
}

__global__ void __launch_bounds__(kLooseThreads) resolve_cells(Cell* cells, float* depths, size_t count) {
  follow_the_last_kernel();
  resolve_some(cells, depths, size_t{blockIdx.x} * (kLooseThreads * kCellsEach) + threadIdx.x, kLooseThreads,
               count);
}

constexpr uint32_t kWholeMapThreads = 1024;

/// Clears, draws and resolves one camera's maps in one cooperative launch, with a thread for each point. For
/// so few points, two more launches would take longer than the work.
template <class T, bool kDistorts>
__global__ void __launch_bounds__(kWholeMapThreads)
    draw_whole_map(const __grid_constant__ PointList points, const __grid_constant__ MapCameras views,
                   Cell* cells, float* depths, uint32_t* checksums) {
  const uint32_t thread = blockIdx.x * kWholeMapThreads + threadIdx.x, threads = gridDim.x * kWholeMapThreads;
  const auto area = static_cast<uint32_t>(views.rect.area());
  const RowPoint<T> point = thread < points.count ? points.get<T>(thread) : RowPoint<T>{NAN, NAN, NAN, 0};
  for (uint32_t i = thread; i < area; i += threads) cells[i] = kEmptyCell;
  if (checksums != nullptr) store_checksum(hash_of(point), thread, points.count, checksums);
  const Fragment own = fragment_of<kDistorts>(point, views, 0);
  cooperative_groups::this_grid().sync();
  compete(own, kEmptyDepth, cells);
  cooperative_groups::this_grid().sync();
  for (uint32_t i = thread; i < area; i += kCellsEach * threads)
    resolve_some(cells, depths, i, threads, area);
}

}  // namespace pixelrace
