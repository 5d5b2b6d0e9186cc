// verdict: error
// launch: --grid 1 --block 64 --args zeros:256,64
// The size of a static shared array must be a constant, so this does not compile.

__global__ void reverse(int* out, int n) {
  __shared__ int s[n];
  s[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = s[n - 1 - threadIdx.x];
}
