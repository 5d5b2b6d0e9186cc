// First launch: settle every pixel's depth.
__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  int z = __float_as_int(f.z[i]);
  atomicMin((int*)&f.depth[p], z);  // <- depth
}

// Second launch: only the nearest offer a colour.
// Several can tie, so this is an atomic too.
__global__ void draw2(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  if (f.z[i] == f.depth[p]) {  // <- winners
    uchar3 c = f.colour[i];
    atomicMin(&f.cell[p], c.x << 16 | c.y << 8 | c.z);
  }
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels || f.cell[p] == ~0ULL) return;
  unsigned c = f.cell[p];
  f.image[p] = make_uchar3(c >> 16, c >> 8, c);
}
