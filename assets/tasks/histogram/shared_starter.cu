__global__ void count(Histogram t) {
  // Each block has its own copy of this.
  __shared__ int mine[64];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int me = threadIdx.x;

  // 1. The first 64 threads each clear one bin.

  // 2. Each thread with a value counts it in mine.

  // 3. The first 64 each add one bin to t.bins.
}
