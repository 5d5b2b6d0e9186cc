// No test: whoever writes last wins.
__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  f.depth[p] = f.z[i];  // <- near or far
  f.image[p] = f.colour[i];
}
