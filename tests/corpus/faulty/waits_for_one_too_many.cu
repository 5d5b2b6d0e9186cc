// verdict: hang
// launch: --grid 2 --block 32 --args zeros:4,zeros:8
// The blocks wait for the count to pass the number of blocks, which it never does.

__global__ void meet(unsigned* arrived, int* out) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) <= gridDim.x) {
    }
  }
  __syncthreads();
  if (threadIdx.x == 1) out[blockIdx.x] = 1;
}
