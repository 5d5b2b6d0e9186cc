__global__ void sum(Reduce t) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int* mine = &t.partial[blockIdx.x];
  if (i < t.n) atomicAdd(mine, t.values[i]);
  __syncthreads();  // wait for everyone?
  bool is_last = blockIdx.x == gridDim.x - 1;
  if (is_last && threadIdx.x == 0) {
    int all = 0;
    for (int b = 0; b < gridDim.x; ++b)
      all += t.partial[b];
    *t.total = all;
  }
}
