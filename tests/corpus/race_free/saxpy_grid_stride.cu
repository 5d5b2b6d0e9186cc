// verdict: right
// launch: --grid 3 --block 64 --args zeros:4000,zeros:4000,1000,0.5
// bytes: exact
// Each element belongs to one thread.

#include <cuda_runtime.h>

extern "C" __global__ void saxpy(float* __restrict__ x, float* __restrict__ y, int n, float a) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    x[i] = i / 7.0f;
    y[i] += a * x[i] + 1.0f / (i + 1);
  }
}
