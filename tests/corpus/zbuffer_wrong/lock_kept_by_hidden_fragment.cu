// verdict: hang
// launch: --task zbuffer
// A hidden fragment returns while it holds the lock, so later fragments on its pixel spin for ever.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  while (atomicCAS(&f.lock[p], 0, 1) != 0) {
  }
  __threadfence();
  if (f.z[i] >= f.depth[p]) return;
  f.depth[p] = f.z[i];
  f.image[p] = f.colour[i];
  __threadfence();
  atomicExch(&f.lock[p], 0);
}
