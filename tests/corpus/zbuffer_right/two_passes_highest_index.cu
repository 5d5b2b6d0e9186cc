// verdict: right
// launch: --task zbuffer
// A swap loop fixes the depth, a second launch elects one tied fragment, and a third copies its colour.

#include <math.h>

__device__ void lowerTo(float* address, float value) {
  unsigned* word = reinterpret_cast<unsigned*>(address);
  unsigned seen = atomicOr(word, 0u), before;
  do {
    before = seen;
    seen = atomicCAS(word, before, __float_as_uint(fminf(value, __uint_as_float(before))));
  } while (seen != before);
}

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < f.n) lowerTo(&f.depth[f.pixel[i]], f.z[i]);
}

__global__ void draw2(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < f.n && f.z[i] == f.depth[f.pixel[i]]) atomicMax(&f.lock[f.pixel[i]], i + 1);
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p < f.pixels && f.lock[p] > 0) f.image[p] = f.colour[f.lock[p] - 1];
}
