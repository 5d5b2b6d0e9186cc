// verdict: right
// launch: --grid 3 --block 128 --args zeros:24,350 --shared 1024
// bytes: exact
// A barrier ends every level of the tree, and each block has its own result.

template <class T>
__device__ T blockSum(T* scratch, T mine) {
  scratch[threadIdx.x] = mine;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half >>= 1) {
    if (threadIdx.x < half) scratch[threadIdx.x] += scratch[threadIdx.x + half];
    __syncthreads();
  }
  return scratch[0];
}

__global__ void harmonic(double* sums, int n) {
  extern __shared__ double scratch[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double total = blockSum(scratch, i < n ? 1.0 / (i + 1) : 0.0);
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
}
