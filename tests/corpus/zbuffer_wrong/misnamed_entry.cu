// verdict: error
// launch: --task zbuffer
// The file compiles, but it defines no kernel called draw.

__global__ void drawFragments(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < f.n) atomicMin(&f.cell[f.pixel[i]], (unsigned long long)__float_as_uint(f.z[i]) << 32 | i);
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels || f.cell[p] == ~0ull) return;
  f.depth[p] = f.z[(int)f.cell[p]];
  f.image[p] = f.colour[(int)f.cell[p]];
}
