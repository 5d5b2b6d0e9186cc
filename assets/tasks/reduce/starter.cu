__global__ void sum(Reduce t) {
  __shared__ int part[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int me = threadIdx.x;
  part[me] = i < t.n ? t.values[i] : 0;
  __syncthreads();

  // Add up part[0] to part[blockDim.x - 1] here,
  // so that their sum ends in part[0].

  if (me == 0) atomicAdd(t.total, part[0]);
}
