// verdict: wrong
// launch: --task zbuffer
// No fence precedes the freeing of the lock, so the stores can land after the next holder has read.

extern "C" __global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < f.n) {
    int p = f.pixel[i];
    while (atomicExch(&f.lock[p], 1) == 1) continue;
    __threadfence();
    if (f.depth[p] > f.z[i]) {
      f.depth[p] = f.z[i];
      f.image[p] = f.colour[i];
    }
    atomicExch(&f.lock[p], 0);
  }
}
