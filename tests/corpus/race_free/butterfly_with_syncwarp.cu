// verdict: right
// launch: --grid 2 --block 64 --args zeros:512
// bytes: exact
// Lanes share slots only within their warp, and __syncwarp separates every read from every write.

__global__ void warpMaximum(unsigned* out) {
  __shared__ unsigned s[64];
  unsigned t = threadIdx.x, i = blockIdx.x * 64 + t;
  s[t] = i * 40503u % 997;
  __syncwarp();
  for (int step = 1; step < 32; step *= 2) {
    unsigned larger = max(s[t], s[t ^ step]);
    __syncwarp();
    s[t] = larger;
    __syncwarp();
  }
  out[i] = s[t];
}
