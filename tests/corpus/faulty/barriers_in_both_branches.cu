// verdict: hang
// launch: --grid 1 --block 64 --args zeros:256,zeros:256
// Odd and even threads wait at different barriers.

__global__ void pairUp(int* evens, float* odds) {
  __shared__ int s[64];
  int t = threadIdx.x;
  if (t % 2 == 0) {
    s[t] = t * t;
    __syncthreads();
    evens[t] = s[t] + 1;
  } else {
    odds[t] = t * 0.5f;
    __syncthreads();
    atomicAdd(&odds[t], 1.0f);
  }
}
