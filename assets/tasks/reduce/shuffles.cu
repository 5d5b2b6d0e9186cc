__global__ void sum(Reduce t) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int lane = threadIdx.x % 32;
  int v = i < t.n ? t.values[i] : 0;
  for (int h = 16; h > 0; h /= 2)
    v += __shfl_down_sync(0xffffffff, v, h);
  if (lane == 0) atomicAdd(t.total, v);
}
