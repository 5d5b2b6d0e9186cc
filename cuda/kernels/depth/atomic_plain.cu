typedef unsigned long long Cell;

// Depth in the high half, colour in the low half.
// The bits of positive floats order as they do.
__device__ Cell pack(float z, uchar3 c) {
  Cell rgb = c.x << 16 | c.y << 8 | c.z;
  return (Cell)__float_as_uint(z) << 32 | rgb;
}

// Read, compare and both writes become one step.
__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  Cell mine = pack(f.z[i], f.colour[i]);
  atomicMin(&f.cell[p], mine);  // <- one step
}

// A thread for each pixel takes the winner apart.
__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels || f.cell[p] == ~0ULL) return;
  Cell c = f.cell[p];
  f.depth[p] = __uint_as_float(c >> 32);
  f.image[p] = make_uchar3(c >> 16, c >> 8, c);
}
