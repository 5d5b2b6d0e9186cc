// verdict: wrong
// launch: --task zbuffer
// A block-scope minimum is not atomic against another block's, so the nearer key can be lost.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  atomicMin_block(&f.cell[f.pixel[i]], (unsigned long long)__float_as_uint(f.z[i]) << 32 | i);
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels || f.cell[p] == ~0ull) return;
  unsigned i = (unsigned)f.cell[p];
  f.depth[p] = f.z[i];
  f.image[p] = f.colour[i];
}
