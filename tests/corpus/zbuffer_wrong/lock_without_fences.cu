// verdict: wrong
// launch: --task zbuffer
// With no fence, the next holder of the lock can read an old depth and overwrite a nearer fragment.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  while (atomicCAS(&f.lock[p], 0, 1) != 0) {
  }
  if (f.z[i] < f.depth[p]) {
    f.depth[p] = f.z[i];
    f.image[p] = f.colour[i];
  }
  atomicExch(&f.lock[p], 0);
}
