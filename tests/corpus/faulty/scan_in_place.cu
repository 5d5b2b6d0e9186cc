// verdict: race
// launch: --grid 1 --block 128 --args zeros:512 --shared 512
// Within a round, one thread reads a slot while its owner writes it.

__global__ void scan(int* out) {
  extern __shared__ int s[];
  int t = threadIdx.x;
  s[t] = t % 5 + 1;
  for (int reach = 1; reach < blockDim.x; reach *= 2) {
    __syncthreads();
    if (t >= reach) s[t] += s[t - reach];
  }
  out[t] = s[t];
}
