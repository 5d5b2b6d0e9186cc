__global__ void sum(Reduce t) {
  __shared__ volatile int part[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int me = threadIdx.x, lane = me % 32;
  int v = i < t.n ? t.values[i] : 0;

  // The lanes of a warp move as one... don't they?
  part[me] = v;
  for (int h = 16; h > 0; h /= 2)
    if (lane < h)
      part[me] = part[me] + part[me + h];
  v = part[me];

  if (lane == 0) atomicAdd(t.total, v);
}
