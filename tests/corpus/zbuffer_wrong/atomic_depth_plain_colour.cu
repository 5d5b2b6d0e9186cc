// verdict: wrong
// launch: --task zbuffer
// The depth is right, but a fragment that led for a moment can store its colour after the winner's.

#include <cuda_runtime.h>

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  unsigned mine = __float_as_uint(f.z[i]);
  unsigned old = atomicMin((unsigned*)f.depth + f.pixel[i], mine);
  if (mine < old) f.image[f.pixel[i]] = f.colour[i];
}
