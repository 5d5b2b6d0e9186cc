// verdict: fault
// launch: --grid 1 --block 64 --args zeros:256
// The last thread reads one element past the end of the only shared array.

__global__ void differences(float* out) {
  __shared__ float s[64];
  int t = threadIdx.x;
  s[t] = t * t;
  __syncthreads();
  out[t] = s[t + 1] - s[t];
}
