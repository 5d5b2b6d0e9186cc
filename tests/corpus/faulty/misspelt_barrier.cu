// verdict: error
// launch: --grid 1 --block 32 --args zeros:128
// There is no function called __syncThreads, so this does not compile.

__global__ void rotate(int* out) {
  __shared__ int s[32];
  s[threadIdx.x] = threadIdx.x;
  __syncThreads();
  out[threadIdx.x] = s[(threadIdx.x + 1) % 32];
}
