// verdict: error
// launch: --task zbuffer
// There is no atomicMin for floats, so this does not compile.

#include <cuda_runtime.h>

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  if (atomicMin(&f.depth[p], f.z[i]) > f.z[i]) f.image[p] = f.colour[i];
}
