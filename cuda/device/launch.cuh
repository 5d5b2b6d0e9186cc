// The launch shapes. What each thread does lives in kernels/.
#pragma once

#include "cuda/device/backend.hpp"
#include "cuda/device/runtime.hpp"

namespace pixelrace {

/// Whether the current GPU runs a build of this kernel that waits in follow_the_last_kernel().
template <class Kernel>
bool can_overlap(Kernel kernel) {
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel), "loading the kernels");
  return compiled.ptxVersion >= 90;
}

/// Only a kernel that can_overlap may be launched as one that `overlaps`.
template <class Kernel, class... Arguments>
void launch(bool overlaps, cudaStream_t stream, Kernel kernel, dim3 blocks, unsigned threads,
            const Arguments&... arguments) {
  cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks, threads, 0, stream, &overlap, overlaps ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

/// A GPU that drives a display is reset if one launch takes a few seconds. This many memory operations take
/// a slow card a tenth of a second.
constexpr size_t kCostOfALaunch = size_t{1} << 28;

/// Calls `launch(first, count)` for pieces of `units`, which each cost `cost`, and lets the work be
/// cancelled.
template <class Launch>
void launch_in_pieces(const Stream& stream, Progress& progress, size_t units, size_t cost,
                      const Launch& launch) {
  constexpr size_t kLaunchesInFlight = 8;
  const size_t piece = greater(kCostOfALaunch / cost, size_t{1});
  progress.begin_part(units);
  for (size_t first = 0, launches = 1; first < units; first += piece, ++launches) {
    launch(first, lesser(units - first, piece));
    check(cudaGetLastError(), "launching a kernel");
    if (launches % kLaunchesInFlight != 0) continue;
    stream.wait("running the kernels");
    progress.advance_part(piece * kLaunchesInFlight);
  }
}

/// Each thread paints four neighbours and stores them as 16 bytes, on several rows. With one pixel a
/// thread the GPU cannot start blocks as fast as memory can take their output.
constexpr int kPaintRows = 4;

template <class Kernel>
__global__ void paint_kernel(const __grid_constant__ Kernel kernel, int width, int height,
                             Rgba* __restrict__ pixels) {
  const int x = 4 * (blockIdx.x * blockDim.x + threadIdx.x), top = blockIdx.y * kPaintRows;
  if (x >= width) return;
  if (width % 4 != 0 || top + kPaintRows > height) {
    for (int y = top; y < min(top + kPaintRows, height); ++y) {
#pragma unroll 1
      for (int i = x; i < min(x + 4, width); ++i) pixels[y * width + i] = kernel(i, y);
    }
    return;
  }
#pragma unroll
  for (int row = 0; row < kPaintRows; ++row) {
    const int y = top + row;
    *reinterpret_cast<uint4*>(pixels + (y * width + x)) = {kernel(x, y), kernel(x + 1, y), kernel(x + 2, y),
                                                           kernel(x + 3, y)};
  }
}

template <class Kernel>
void launch_paint(const Stream& stream, const Kernel& kernel, int width, int height, Rgba* pixels) {
  const dim3 grid(blocks_for(width, 4 * 128), blocks_for(height, kPaintRows));
  paint_kernel<<<grid, 128, 0, stream.use()>>>(kernel, width, height, pixels);
  check(cudaGetLastError(), "launching a pixel kernel");
}

template <class Pass>
__global__ void pixel_kernel(const __grid_constant__ Pass pass, int top, int bottom) {
  const int x = pass.rect.left + blockIdx.x * blockDim.x + threadIdx.x;
  const int y = top + blockIdx.y * blockDim.y + threadIdx.y;
  if (x < pass.rect.right && y < bottom) pass(x, y);
}

template <class Pass>
void launch_pixels(const Stream& stream, Progress& progress, const Pass& pass) {
  if (pass.rect.empty()) return;
  const size_t cost = pass.rect.width() * cost_of(pass);
  launch_in_pieces(stream, progress, pass.rect.height(), cost, [&](size_t first, size_t rows) {
    const dim3 block(32, 16);
    const dim3 grid(blocks_for(pass.rect.width(), block.x), blocks_for(rows, block.y));
    const int top = pass.rect.top + static_cast<int>(first);
    pixel_kernel<<<grid, block, 0, stream.use()>>>(pass, top, top + static_cast<int>(rows));
  });
}

struct ResolvedColours {
  Resolve pass;
  __device__ Rgba operator()(int x, int y) const { return pass.colour(x, y); }
};

/// It does so little for each pixel that it too needs several in a thread.
inline void launch_pixels(const Stream& stream, Progress& /*progress*/, const Resolve& pass) {
  if (!pass.rect.empty())
    launch_paint(stream, ResolvedColours{pass}, pass.rect.right, pass.rect.bottom, pass.pixels);
}

template <class Pass>
__global__ void __launch_bounds__(1024) index_kernel(const __grid_constant__ Pass pass, size_t first) {
  const size_t thread = first + size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (thread < pass.count) pass(thread);
}

template <class Pass>
void launch_indices(const Stream& stream, Progress& progress, const Pass& pass, int block_size) {
  // A block of one thread takes as long as a whole warp does.
  const size_t cost = greater(block_size, 32) * cost_of(pass);
  launch_in_pieces(stream, progress, blocks_for(pass.count, block_size), cost,
                   [&](size_t first, size_t blocks) {
                     index_kernel<<<blocks, block_size, 0, stream.use()>>>(pass, first * block_size);
                   });
}

}  // namespace pixelrace
