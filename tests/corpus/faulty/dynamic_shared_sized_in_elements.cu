// verdict: fault
// launch: --grid 1 --block 64 --args zeros:256 --shared 64
// The launch gives 64 bytes of shared memory to a kernel that stores 64 integers there.

__global__ void reverse(int* out) {
  extern __shared__ int s[];
  s[threadIdx.x] = threadIdx.x * 3;
  __syncthreads();
  out[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];
}
