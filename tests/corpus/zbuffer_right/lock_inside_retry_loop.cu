// verdict: right
// launch: --task zbuffer
// Each thread retries until it has had the lock once, and fences on both sides of its update.

#include <cuda_runtime.h>
#include <stdio.h>

extern "C" __global__ void draw(Frame frame) {
  unsigned tid = blockDim.x * blockIdx.x + threadIdx.x;
  bool done = tid >= (unsigned)frame.n;
  while (!done) {
    int where = frame.pixel[tid];
    if (atomicExch(frame.lock + where, 1) == 0) {
      __threadfence();
      if (frame.z[tid] <= frame.depth[where]) {
        frame.image[where] = frame.colour[tid];
        frame.depth[where] = frame.z[tid];
      }
      __threadfence();
      atomicExch(frame.lock + where, 0);
      done = true;
    }
  }
}
