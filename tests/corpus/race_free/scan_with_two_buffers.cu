// verdict: right
// launch: --grid 2 --block 128 --args zeros:1024
// bytes: exact
// Each round reads one buffer and writes the other, with a barrier between rounds.

constexpr int kThreads = 128;

__global__ void inclusiveScan(int* out) {
  __shared__ int buffer[2][kThreads];
  const int t = threadIdx.x;
  int from = 0;
  buffer[from][t] = (t * 13 + blockIdx.x) % 7;
  __syncthreads();
  for (int reach = 1; reach < kThreads; reach <<= 1) {
    buffer[1 - from][t] = buffer[from][t] + (t >= reach ? buffer[from][t - reach] : 0);
    from = 1 - from;
    __syncthreads();
  }
  out[blockIdx.x * kThreads + t] = buffer[from][t];
}
