// verdict: fault
// launch: --grid 2 --block 64 --args zeros:512,127
// The assertion is false for the last thread.

#include <cassert>

__global__ void fill(int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  assert(i < n);
  out[i] = n - i;
}
