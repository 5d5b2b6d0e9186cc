// verdict: wrong
// launch: --task zbuffer
// A fragment that finds the lock taken gives up, even if it is the nearest.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  if (atomicCAS(&f.lock[p], 0, 1) == 0) {
    __threadfence();
    if (f.z[i] < f.depth[p]) {
      f.depth[p] = f.z[i];
      f.image[p] = f.colour[i];
    }
    __threadfence();
    atomicExch(&f.lock[p], 0);
  }
}
