__device__ unsigned tickets = 0;

__global__ void sum(Reduce t) {
  __shared__ int ours;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) ours = 0;
  __syncthreads();
  if (i < t.n) atomicAdd(&ours, t.values[i]);
  __syncthreads();
  if (threadIdx.x > 0) return;

  t.partial[blockIdx.x] = ours;
  __threadfence();
  // Tickets go from 0 to last, then start again.
  unsigned last = gridDim.x - 1;
  unsigned ticket = atomicInc(&tickets, last);
  if (ticket != last) return;
  __threadfence();
  int all = 0;
  for (int b = 0; b <= last; ++b)
    all += t.partial[b];
  *t.total = all;
}
