__global__ void flip(Mirror t) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= t.width || y >= t.height) return;
  uchar3* row = t.image + y * t.width;
  uchar3 other = row[t.width - 1 - x];
  row[x] = other;
}
