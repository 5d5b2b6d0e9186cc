// verdict: right
// launch: --grid 2 --block 64 --args zeros:512,zeros:4
// bytes: varies
// Each warp reserves its own range with one atomic, though the order of the ranges is not fixed.

__global__ void keepOdd(unsigned* kept, unsigned* count) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31;
  unsigned value = i * 2246822519u >> 13;
  unsigned votes = __ballot_sync(~0u, value & 1);
  unsigned base = 0;
  if (lane == 0) base = atomicAdd(count, __popc(votes));
  base = __shfl_sync(~0u, base, 0);
  if (value & 1) kept[base + __popc(votes & ((1u << lane) - 1))] = value;
}
