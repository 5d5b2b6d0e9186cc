// verdict: wrong
// launch: --task zbuffer
// When the swap fails because another fragment got in first, the nearer fragment is dropped.

typedef unsigned long long Key;

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  Key* cell = f.cell + f.pixel[i];
  Key mine = Key(__float_as_uint(f.z[i])) << 32 | i;
  Key seen = atomicAdd(cell, Key(0));
  if (mine < seen) atomicCAS(cell, seen, mine);
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels || f.cell[p] == ~Key(0)) return;
  f.depth[p] = f.z[int(f.cell[p])];
  f.image[p] = f.colour[int(f.cell[p])];
}
