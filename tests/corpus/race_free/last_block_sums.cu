// verdict: right
// launch: --grid 5 --block 32 --args zeros:20,zeros:4
// bytes: exact
// Each block fences before it counts itself done, and the last one fences before it reads the parts.

#include <cuda_runtime.h>

__device__ unsigned int blocksDone = 0;

__global__ void sumInOneLaunch(int* parts, int* total) {
  int part = __reduce_add_sync(0xffffffff, (int)(blockIdx.x * 32 + threadIdx.x) % 17);
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = part;
  __threadfence();
  if (atomicInc(&blocksDone, gridDim.x) == gridDim.x - 1) {
    __threadfence();
    int sum = 0;
    for (unsigned b = 0; b < gridDim.x; b++) sum += parts[b];
    *total = sum;
  }
}
