// verdict: right
// launch: --grid 4 --block 64 --args zeros:4
// bytes: varies
// The additions are atomic, though their order changes the rounding.

__global__ void sumOfInverseSquares(float* sum) {
  float k = blockIdx.x * blockDim.x + threadIdx.x + 1;
  atomicAdd(sum, 1.0f / (k * k));
}
