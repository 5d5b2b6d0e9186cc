// verdict: race
// launch: --grid 2 --block 32 --args zeros:4
// Two blocks add to one word with atomics whose scope covers only their own block.

__global__ void total(int* sum) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd_block(sum, i % 7 + 1);
}
