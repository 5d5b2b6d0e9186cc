// verdict: hang
// launch: --grid 1 --block 32 --args zeros:128,101
// An even counter never equals the odd limit, even after it wraps.

__global__ void countInTwos(unsigned* steps, unsigned limit) {
  for (unsigned k = 2 * threadIdx.x; k != limit; k += 2) atomicAdd(&steps[threadIdx.x], 1);
}
