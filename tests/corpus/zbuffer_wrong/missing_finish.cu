// verdict: wrong
// launch: --task zbuffer
// The winners are left in the cells, and nothing copies them to the depth and the image.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  uchar3 c = f.colour[i];
  unsigned long long key = __float_as_uint(f.z[i]);
  key = key << 32 | c.x << 16 | c.y << 8 | c.z;
  atomicMin(&f.cell[f.pixel[i]], key);
}
