// verdict: right
// launch: --grid 4 --block 128 --args zeros:256,1500
// bytes: exact
// Barriers separate the clearing, the counting and the merging, and all contended updates are atomic.

#include <stdint.h>

#define BINS 64

__device__ uint8_t sample(uint32_t i) { return (i * 2654435761u) >> 24; }

__global__ void histogram(unsigned* bins, int n) {
  __shared__ unsigned local[BINS];
  if (threadIdx.x < BINS) local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&local[sample(i) % BINS], 1);
  __syncthreads();
  if (threadIdx.x < BINS) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}
