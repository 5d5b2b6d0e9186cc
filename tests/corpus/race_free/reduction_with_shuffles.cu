// verdict: right
// launch: --grid 4 --block 96 --args zeros:4
// bytes: exact
// Warps sum in registers, a barrier precedes the reading of their totals, and blocks add atomically.

#define FULL_MASK 0xffffffffu

__inline__ __device__ int warpSum(int v) {
#pragma unroll
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_down_sync(FULL_MASK, v, offset);
  return v;
}

__global__ void sumAll(int* total) {
  __shared__ int perWarp[32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  int v = warpSum((blockIdx.x * blockDim.x + threadIdx.x) * 37 % 101);
  if (lane == 0) perWarp[warp] = v;
  __syncthreads();
  if (warp == 0) {
    v = warpSum(lane < blockDim.x / warpSize ? perWarp[lane] : 0);
    if (lane == 0) atomicAdd(total, v);
  }
}
