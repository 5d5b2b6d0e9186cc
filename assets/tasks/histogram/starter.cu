__global__ void count(Histogram t) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= t.n) return;
  int bin = t.values[i];
  int seen = t.bins[bin];
  t.bins[bin] = seen + 1;
}
