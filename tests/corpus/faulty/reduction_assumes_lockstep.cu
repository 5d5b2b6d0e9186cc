// verdict: race
// launch: --grid 1 --block 64 --args zeros:4
// The last warp's steps have no __syncwarp, so a lane can read a slot before its neighbour has added to it.

__global__ void reduce(int* out) {
  __shared__ int s[64];
  int t = threadIdx.x;
  s[t] = t * 37 % 11;
  __syncthreads();
  for (int half = 32; half > 0; half /= 2) {
    if (t < half) s[t] += s[t + half];
  }
  if (t == 0) *out = s[0];
}
