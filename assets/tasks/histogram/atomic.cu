__global__ void count(Histogram t) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= t.n) return;
  int bin = t.values[i];
  atomicAdd(&t.bins[bin], 1);
}
