// Lane 0 ends with the sum of all 32.
__device__ int sum_of_warp(int v) {
  for (int h = 16; h > 0; h /= 2)
    v += __shfl_down_sync(0xffffffff, v, h);
  return v;
}

__global__ void sum(Reduce t) {
  __shared__ int part[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int me = threadIdx.x;
  int v = sum_of_warp(i < t.n ? t.values[i] : 0);
  if (me % 32 == 0) part[me / 32] = v;
  __syncthreads();
  if (me >= 32) return;
  v = sum_of_warp(part[me]);
  if (me == 0) atomicAdd(t.total, v);
}
