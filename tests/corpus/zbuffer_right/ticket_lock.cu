// verdict: right
// launch: --task zbuffer
// Tickets admit one thread at a time to a pixel, and each turn is fenced at both ends.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  // The cell starts at -1, so the first ticket is 0.
  int ticket = (int)(atomicAdd(&f.cell[p], 1ull) + 1);
  while (atomicAdd(&f.lock[p], 0) != ticket) {
  }
  __threadfence();
  if (f.z[i] < f.depth[p]) {
    f.depth[p] = f.z[i];
    f.image[p] = f.colour[i];
  }
  __threadfence();
  atomicAdd(&f.lock[p], 1);
}
