// verdict: wrong
// launch: --task zbuffer
// The keys sort by colour first, so the smallest colour wins whatever its depth.

#include <stdint.h>

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  uint64_t rgb = f.colour[i].x << 16 | f.colour[i].y << 8 | f.colour[i].z;
  atomicMin(&f.cell[f.pixel[i]], rgb << 32 | __float_as_uint(f.z[i]));
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels || f.cell[p] == ~0ull) return;
  uint64_t key = f.cell[p];
  f.depth[p] = __uint_as_float((uint32_t)key);
  f.image[p] = make_uchar3((uint8_t)(key >> 48), (uint8_t)(key >> 40), (uint8_t)(key >> 32));
}
