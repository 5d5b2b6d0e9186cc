// Past an edge, the nearest pixel stands in.
__device__ int pixel(Blur t, int x, int y) {
  x = min(max(x, 0), t.width - 1);
  y = min(max(y, 0), t.height - 1);
  return t.image[y * t.width + x];
}

__global__ void blur(Blur t) {
  // The block's 16x16 pixels, and a ring around.
  __shared__ int tile[18][18];
  int left = blockIdx.x * 16, top = blockIdx.y * 16;
  int tx = threadIdx.x, ty = threadIdx.y;
  tile[ty + 1][tx + 1] =
      pixel(t, left + tx, top + ty);
  __syncthreads();
  int x = left + tx, y = top + ty;
  if (x >= t.width || y >= t.height) return;
  int sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      sum += tile[ty + 1 + dy][tx + 1 + dx];
  t.spare[y * t.width + x] = sum / 9;
}

__global__ void finish(Blur t) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= t.width || y >= t.height) return;
  int i = y * t.width + x;
  t.image[i] = t.spare[i];
}
