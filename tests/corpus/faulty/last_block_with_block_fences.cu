// verdict: race
// launch: --grid 4 --block 32 --args zeros:16,zeros:4
// Block-scope fences do not order the other blocks' parts before the last block's reads.

__device__ unsigned int blocksDone;

__global__ void sumInOneLaunch(int* parts, int* total) {
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = blockIdx.x * 10 + 1;
  __threadfence_block();
  if (atomicAdd(&blocksDone, 1) == gridDim.x - 1) {
    __threadfence_block();
    int sum = 0;
    for (unsigned b = 0; b < gridDim.x; b++) sum += parts[b];
    *total = sum;
  }
}
