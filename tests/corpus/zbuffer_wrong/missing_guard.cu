// verdict: fault
// launch: --task zbuffer
// The spare threads of the last block read past the end of the fragments.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicMin(&f.cell[f.pixel[i]], (unsigned long long)__float_as_uint(f.z[i]) << 32 | i);
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels || f.cell[p] == ~0ull) return;
  f.depth[p] = f.z[(int)f.cell[p]];
  f.image[p] = f.colour[(int)f.cell[p]];
}
