// verdict: right
// launch: --task zbuffer
// A cell only ever falls, so a stale early read costs a needless atomic and never skips a winner.

typedef unsigned long long u64;

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  u64* cell = &f.cell[f.pixel[i]];
  u64 mine = (u64)__float_as_uint(f.z[i]) << 32 | i;
  if (mine < *cell) atomicMin(cell, mine);
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels) return;
  int winner = (int)f.cell[p];
  if (winner == -1) return;
  f.depth[p] = f.z[winner];
  f.image[p] = f.colour[winner];
}
