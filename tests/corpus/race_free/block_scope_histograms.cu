// verdict: right
// launch: --grid 2x1x2 --block 4x4x4 --args zeros:128,zeros:32
// bytes: exact
// Block-scope atomics touch only the block's own row, which is merged after a barrier at device scope.

__global__ void privateRows(int* rows, int* merged) {
  int block = blockIdx.z * gridDim.x + blockIdx.x;
  int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int* row = rows + 8 * block;
  atomicAdd_block(&row[(t * t + block) % 8], 1);
  __syncthreads();
  if (t < 8) atomicAdd(&merged[t], row[t]);
}
