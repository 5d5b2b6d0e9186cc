// verdict: right
// launch: --grid 2 --block 40 --args zeros:8
// bytes: exact
// Each block has its own lock and total, so block-scope atomics and fences are enough.

__global__ void blockTotals(int* totals) {
  __shared__ int lock;
  if (threadIdx.x == 0) lock = 0;
  __syncthreads();
  while (atomicCAS_block(&lock, 0, 1) != 0) {
  }
  __threadfence_block();
  totals[blockIdx.x] += threadIdx.x + blockIdx.x;
  __threadfence_block();
  atomicExch_block(&lock, 0);
}
