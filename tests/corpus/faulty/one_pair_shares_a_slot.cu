// verdict: race
// launch: --grid 8 --block 128 --args zeros:4092,1023
// Only the first and the last of 1,024 threads wrap to the same slot, and they store different values.

__global__ void scatter(int* out, int slots) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i * 5 % slots] = i + 1;
}
