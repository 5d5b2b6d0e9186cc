// verdict: right
// launch: --grid 2 --block 64 --args zeros:256
// bytes: exact
// Only the lower thread of each pair touches the pair, and a barrier ends every step.

#include <cstdint>

template <typename T>
__device__ void exchange(T& a, T& b) {
  T kept = a;
  a = b;
  b = kept;
}

__global__ void sortBlock(int16_t* out) {
  __shared__ int16_t keys[64];
  const unsigned t = threadIdx.x, i = blockIdx.x * 64 + t;
  keys[t] = static_cast<int16_t>(i * 2654435761u >> 16);
  __syncthreads();
  for (unsigned run = 2; run <= 64; run *= 2) {
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      const bool ascending = (t & run) == 0;
      if ((t & gap) == 0 && (keys[t] > keys[t + gap]) == ascending) exchange(keys[t], keys[t + gap]);
      __syncthreads();
    }
  }
  out[i] = keys[t];
}
