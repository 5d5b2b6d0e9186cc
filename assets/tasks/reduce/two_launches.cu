__global__ void sum(Reduce t) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int* mine = &t.partial[blockIdx.x];
  if (i < t.n) atomicAdd(mine, t.values[i]);
}

__global__ void finish(Reduce t) {
  if (threadIdx.x > 0) return;
  int blocks = (t.n + blockDim.x - 1) / blockDim.x;
  int all = 0;
  for (int b = 0; b < blocks; ++b)
    all += t.partial[b];
  *t.total = all;
}
