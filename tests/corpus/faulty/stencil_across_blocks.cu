// verdict: race
// launch: --grid 2 --block 64 --args zeros:512,zeros:512,128
// The barrier does not reach the other block, whose edge element is read while it may still be written.

__global__ void fillThenSmooth(float* data, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = i % 9;
  __threadfence();
  __syncthreads();
  if (i > 0 && i < n - 1) out[i] = (data[i - 1] + data[i] + data[i + 1]) / 3;
}
