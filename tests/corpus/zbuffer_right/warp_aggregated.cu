// verdict: right
// launch: --task zbuffer
// Lanes on the same pixel find their nearest depth, and one lane that has it makes the atomic minimum.

#include <cuda_runtime.h>

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned live = __ballot_sync(0xffffffff, i < f.n);
  if (i >= f.n) return;
  int p = f.pixel[i];
  unsigned z = __float_as_uint(f.z[i]);
  unsigned peers = __match_any_sync(live, p);
  unsigned nearest = __reduce_min_sync(peers, z);
  unsigned tied = __ballot_sync(live, z == nearest) & peers;
  if (threadIdx.x % 32 == __ffs(tied) - 1) atomicMin(&f.cell[p], (unsigned long long)z << 32 | i);
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels || f.cell[p] == ~0ull) return;
  unsigned i = (unsigned)f.cell[p];
  f.depth[p] = f.z[i];
  f.image[p] = f.colour[i];
}
