// verdict: right
// launch: --grid 2 --block 64 --args zeros:400,100
// bytes: exact
// Threads that have returned count as arrived, and the others read only slots that were written.

__global__ void reverseEachBlock(int* out, int n) {
  __shared__ int s[64];
  int first = blockIdx.x * blockDim.x, t = threadIdx.x;
  if (first + t >= n) return;
  s[t] = (first + t) * 3;
  __syncthreads();
  int count = min(64, n - first);
  out[first + t] = s[count - 1 - t];
}
