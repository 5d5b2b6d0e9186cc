// verdict: wrong
// launch: --task zbuffer
// Block-scope fences order nothing between holders of the lock that are in different blocks.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  while (atomicCAS(&f.lock[p], 0, 1) != 0) {
  }
  __threadfence_block();
  if (f.z[i] < f.depth[p]) {
    f.depth[p] = f.z[i];
    f.image[p] = f.colour[i];
  }
  __threadfence_block();
  atomicExch(&f.lock[p], 0);
}
