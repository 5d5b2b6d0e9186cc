// verdict: wrong
// launch: --task zbuffer
// Volatile makes the read fresh, but another thread can still store between the test and the store.

#include <cuda_runtime.h>

extern "C" __global__ void draw(Frame f) {
  volatile float* depth = f.depth;
  volatile unsigned char* bytes = (volatile unsigned char*)f.image;
  int idx = threadIdx.x + blockIdx.x * blockDim.x;
  if (idx < f.n) {
    int p = f.pixel[idx];
    if (f.z[idx] < depth[p]) {
      depth[p] = f.z[idx];
      bytes[3 * p] = f.colour[idx].x;
      bytes[3 * p + 1] = f.colour[idx].y;
      bytes[3 * p + 2] = f.colour[idx].z;
    }
  }
}
