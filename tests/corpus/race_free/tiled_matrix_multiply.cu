// verdict: right
// launch: --grid 3x3 --block 8x8 --args zeros:1600,20
// bytes: exact
// One barrier follows the loading of the tiles, and another keeps them until all threads have used them.

const int T = 8;

__device__ float element(int row, int col, int n, int seed) {
  return row < n && col < n ? (row * seed + col * 3) % 11 * 0.1f : 0.0f;
}

__global__ void matMul(float* c, int n) {
  __shared__ float a[T][T], b[T][T];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * T + ty, col = blockIdx.x * T + tx;
  float sum = 0;
  for (int base = 0; base < n; base += T) {
    a[ty][tx] = element(row, base + tx, n, 5);
    b[ty][tx] = element(base + ty, col, n, 7);
    __syncthreads();
    for (int k = 0; k < T; ++k) sum += a[ty][k] * b[k][tx];
    __syncthreads();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}
