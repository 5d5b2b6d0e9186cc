// Past an edge, the nearest pixel stands in.
__device__ int pixel(Blur t, int x, int y) {
  x = min(max(x, 0), t.width - 1);
  y = min(max(y, 0), t.height - 1);
  return t.image[y * t.width + x];
}

__global__ void blur(Blur t) {
  __shared__ int tile[18][18], across[18][16];
  int left = blockIdx.x * 16, top = blockIdx.y * 16;
  int tx = threadIdx.x, ty = threadIdx.y;
  for (int r = ty; r < 18; r += 16)
    for (int c = tx; c < 18; c += 16)
      tile[r][c] =
          pixel(t, left + c - 1, top + r - 1);
  __syncthreads();
  for (int r = ty; r < 18; r += 16)
    across[r][tx] = tile[r][tx] + tile[r][tx + 1] +
                    tile[r][tx + 2];
  __syncthreads();
  int x = left + tx, y = top + ty;
  if (x >= t.width || y >= t.height) return;
  int sum = across[ty][tx] + across[ty + 1][tx] +
            across[ty + 2][tx];
  t.spare[y * t.width + x] = sum / 9;
}

__global__ void finish(Blur t) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= t.width || y >= t.height) return;
  int i = y * t.width + x;
  t.image[i] = t.spare[i];
}
