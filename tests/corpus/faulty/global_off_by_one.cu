// verdict: fault
// launch: --grid 2 --block 64 --args zeros:400,100
// Thread 100 passes the guard and stores just past the end of the buffer.

#include <cuda_runtime.h>

__global__ void squares(int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= n) out[i] = i * i;
}
