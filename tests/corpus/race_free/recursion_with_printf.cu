// verdict: right
// launch: --grid 1 --block 40 --args zeros:160 --entry countPaths
// bytes: exact
// Each thread recurses on its own stack and writes its own slot, and every assertion holds.

#include <stdio.h>

#include <cassert>

__device__ int paths(int right, int down) {
  if (right == 0 || down == 0) return 1;
  return paths(right - 1, down) + paths(right, down - 1);
}

extern "C" __global__ void clearFirst(int* out) { out[0] = 0; }

extern "C" __global__ void countPaths(int* out) {
  int t = threadIdx.x;
  out[t] = paths(t % 5, t / 8);
  assert(out[t] >= 1 && out[t] <= 70);
  if (t == 39) printf("%s %d: %4d paths, %.2f a step\n", "thread", t, out[t], out[t] / 8.0);
}
