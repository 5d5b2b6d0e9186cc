__device__ bool on_line(Line t, int x, int y) {
  if (x < min(t.x0, t.x1) || x > max(t.x0, t.x1) ||
      y < min(t.y0, t.y1) || y > max(t.y0, t.y1))
    return false;
  double dx = t.x1 - t.x0, dy = t.y1 - t.y0;
  if (dx == 0 && dy == 0) return true;
  if (fabs(dy) > fabs(dx)) {
    // Steep: in each row, the nearest column.
    double column = t.x0 + (y - t.y0) * dx / dy;
    return x == floor(column + 0.5);
  }
  double row = t.y0 + (x - t.x0) * dy / dx;
  return y == floor(row + 0.5);
}

__global__ void draw(Line t) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= t.width || y >= t.height) return;
  bool lit = on_line(t, x, y);
  t.image[y * t.width + x] = lit ? 255 : 0;
}
