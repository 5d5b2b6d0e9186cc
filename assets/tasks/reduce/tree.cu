__global__ void sum(Reduce t) {
  __shared__ int part[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int me = threadIdx.x;
  part[me] = i < t.n ? t.values[i] : 0;
  __syncthreads();
  for (int h = blockDim.x / 2; h > 0; h /= 2) {
    if (me < h) part[me] += part[me + h];
    __syncthreads();
  }
  if (me == 0) atomicAdd(t.total, part[0]);
}
