// verdict: right
// launch: --task zbuffer
// One atomic minimum settles depth and colour together, and positive floats sort as their bits do.

#include <cuda_runtime.h>

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  uchar3 c = f.colour[i];
  unsigned long long key = (unsigned long long)__float_as_uint(f.z[i]) << 32;
  key |= c.x << 16 | c.y << 8 | c.z;
  atomicMin(&f.cell[f.pixel[i]], key);
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels) return;
  unsigned long long key = f.cell[p];
  if (key == ~0ull) return;
  f.depth[p] = __uint_as_float(key >> 32);
  f.image[p] = make_uchar3(key >> 16 & 255, key >> 8 & 255, key & 255);
}
