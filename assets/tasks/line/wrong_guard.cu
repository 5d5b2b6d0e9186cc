// Whether the line passes through pixel (x, y).
__device__ bool on_line(Line t, int x, int y) {
  if (x < min(t.x0, t.x1) || x > max(t.x0, t.x1) ||
      y < min(t.y0, t.y1) || y > max(t.y0, t.y1))
    return false;
  int dx = t.x1 - t.x0, dy = t.y1 - t.y0;
  int off = (x - t.x0) * dy - (y - t.y0) * dx;
  return 2 * abs(off) <= max(abs(dx), abs(dy));
}

__global__ void draw(Line t) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int i = y * t.width + x;
  if (i >= t.width * t.height) return;
  t.image[i] = on_line(t, x, y) ? 255 : 0;
}
