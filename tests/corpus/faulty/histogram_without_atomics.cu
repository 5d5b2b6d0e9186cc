// verdict: race
// launch: --grid 2 --block 64 --args zeros:64
// Several threads increment the same bin with a plain load and store.

#include <cuda_runtime.h>

__global__ void histogram(unsigned* bins) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  bins[i * 2654435761u >> 28]++;
}
