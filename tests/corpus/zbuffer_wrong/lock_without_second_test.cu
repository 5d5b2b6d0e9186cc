// verdict: wrong
// launch: --task zbuffer
// The depth is tested before the lock is taken, and may have fallen by the time of the store.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  if (f.z[i] >= f.depth[p]) return;
  while (atomicCAS(&f.lock[p], 0, 1) != 0) {
  }
  __threadfence();
  f.depth[p] = f.z[i];
  f.image[p] = f.colour[i];
  __threadfence();
  atomicExch(&f.lock[p], 0);
}
