// verdict: right
// launch: --grid 3x2 --block 16x16 --args zeros:4320,40,27
// bytes: exact
// A barrier separates filling the tile from reading it, and the guards fit the ragged edges.

#include <cuda_runtime.h>

#define TILE 16

__global__ void transpose(float* out, int width, int height) {
  __shared__ float tile[TILE][TILE + 1];
  int x = blockIdx.x * TILE + threadIdx.x;
  int y = blockIdx.y * TILE + threadIdx.y;
  if (x < width && y < height) tile[threadIdx.y][threadIdx.x] = y * 100.0f + x;
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x;
  y = blockIdx.x * TILE + threadIdx.y;
  if (x < height && y < width) out[y * height + x] = tile[threadIdx.x][threadIdx.y];
}
