// verdict: race
// launch: --grid 1 --block 64 --args zeros:4
// Nothing orders the plain store that clears the counter before the other threads' atomics.

__global__ void countEven(int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  if (threadIdx.x % 2 == 0) atomicAdd(&count, 1);
  __syncthreads();
  if (threadIdx.x == 0) *out = count;
}
