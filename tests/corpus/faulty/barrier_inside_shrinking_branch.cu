// verdict: hang
// launch: --grid 1 --block 64 --args zeros:256
// The lower half waits at the barrier in the loop while the upper half waits at the one after it.

__global__ void reduce(int* out) {
  __shared__ int s[64];
  int t = threadIdx.x;
  s[t] = t + 1;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) {
      s[t] += s[t + half];
      __syncthreads();
    }
  }
  __syncthreads();
  out[t] = s[0];
}
