__global__ void count(Histogram t) {
  // Each block has its own copy of this.
  __shared__ int mine[64];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int me = threadIdx.x;
  if (me < 64) mine[me] = 0;
  __syncthreads();
  if (i < t.n) atomicAdd(&mine[t.values[i]], 1);
  __syncthreads();
  if (me < 64) atomicAdd(&t.bins[me], mine[me]);
}
