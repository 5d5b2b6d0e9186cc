// The launch shapes. What each thread does lives in kernels/.
#pragma once

#include "cuda/device/runtime.hpp"
#include "cuda/kernels/projection.hpp"

namespace pixelrace {

inline unsigned blocks_for(size_t work, size_t per_block) {
  return static_cast<unsigned>((work + per_block - 1) / per_block);
}

/// Each thread paints four neighbours and stores them as 16 bytes, on several rows. With one pixel a
/// thread the GPU cannot start blocks as fast as memory can take their output.
constexpr int kPaintRows = 4;

template <class Kernel>
__global__ void paint_kernel(const __grid_constant__ Kernel kernel, int width, int height, Rgba* pixels) {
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
void launch_paint(const Kernel& kernel, int width, int height, Rgba* pixels) {
  const dim3 grid(blocks_for(width, 4 * 128), blocks_for(height, kPaintRows));
  paint_kernel<<<grid, 128, 0, kStream>>>(kernel, width, height, pixels);
  check(cudaGetLastError(), "launching a pixel kernel");
}

template <class Pass>
__global__ void pixel_kernel(const __grid_constant__ Pass pass) {
  const int x = pass.rect.left + blockIdx.x * blockDim.x + threadIdx.x;
  const int y = pass.rect.top + blockIdx.y * blockDim.y + threadIdx.y;
  if (x < pass.rect.right && y < pass.rect.bottom) pass(x, y);
}

template <class Pass>
void launch_pixels(const Pass& pass) {
  if (pass.rect.empty()) return;
  const dim3 block(32, 16);
  const dim3 grid(blocks_for(pass.rect.width(), block.x), blocks_for(pass.rect.height(), block.y));
  pixel_kernel<<<grid, block, 0, kStream>>>(pass);
  check(cudaGetLastError(), "launching a pass over the pixels");
}

template <class Pass>
__global__ void __launch_bounds__(1024) index_kernel(const __grid_constant__ Pass pass, size_t first) {
  const size_t thread = first + size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (thread < pass.count) pass(thread);
}

template <class Pass>
void launch_indices(const Pass& pass, int block_size) {
  const size_t per_launch = (size_t{1} << 30) * block_size;  // a grid holds fewer than 2^31 blocks
  for (size_t first = 0; first < pass.count; first += per_launch) {
    const unsigned blocks = blocks_for(lesser(pass.count - first, per_launch), block_size);
    index_kernel<<<blocks, block_size, 0, kStream>>>(pass, first);
    check(cudaGetLastError(), "launching a pass over the points");
  }
}

}  // namespace pixelrace
