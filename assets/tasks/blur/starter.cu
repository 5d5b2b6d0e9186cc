// Past an edge, the nearest pixel stands in.
__device__ int pixel(Blur t, int x, int y) {
  x = min(max(x, 0), t.width - 1);
  y = min(max(y, 0), t.height - 1);
  return t.image[y * t.width + x];
}

__global__ void blur(Blur t) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= t.width || y >= t.height) return;
  int sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      sum += pixel(t, x + dx, y + dy);
  t.image[y * t.width + x] = sum / 9;
}
