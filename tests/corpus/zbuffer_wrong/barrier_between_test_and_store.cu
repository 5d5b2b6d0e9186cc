// verdict: wrong
// launch: --task zbuffer
// The barrier lets every fragment of a block pass the test before any stores, so any of them can win.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool nearer = i < f.n && f.z[i] < f.depth[f.pixel[i]];
  __syncthreads();
  if (nearer) {
    f.depth[f.pixel[i]] = f.z[i];
    f.image[f.pixel[i]] = f.colour[i];
  }
  __syncthreads();
}
