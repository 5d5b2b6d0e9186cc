// verdict: race
// launch: --grid 2 --block 32 --args zeros:4
// A volatile increment is still a separate load and store, so increments can be lost.

extern "C" __global__ void countMultiples(volatile int* counter) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % 3 == 0) *counter = *counter + 1;
}
