// verdict: race
// launch: --grid 2x2 --block 8x8 --args zeros:1024,16
// A fast thread loads the next tiles while a slow one is still reading the current ones.

#define TILE 8

__global__ void matMul(float* c, int n) {
  __shared__ float a[TILE][TILE], b[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int base = 0; base < n; base += TILE) {
    a[ty][tx] = (row + base + tx) % 7;
    b[ty][tx] = (base + ty + 2 * col) % 5;
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += a[ty][k] * b[k][tx];
  }
  c[row * n + col] = sum;
}
