// First launch: settle every pixel's depth.
__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  int z = __float_as_int(f.z[i]);
  atomicMin((int*)&f.depth[p], z);  // <- depth
}

// Second launch: the depths are final, so each
// thread knows whether it won. Several can tie, and
// they elect the smallest colour.
__global__ void draw2(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  if (f.z[i] == f.depth[p]) {  // <- winners
    uchar3 c = f.colour[i];
    int rgb = c.x << 16 | c.y << 8 | c.z;
    atomicMax(&f.lock[p], 0x1000000 - rgb);
  }
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels || f.lock[p] == 0) return;
  int c = 0x1000000 - f.lock[p];
  f.image[p] = make_uchar3(c >> 16, c >> 8, c);
}
