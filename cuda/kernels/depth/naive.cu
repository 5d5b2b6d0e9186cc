// Right with one thread. With two, both can pass
// the test before either has written.
__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  float z = f.z[i];
  if (z < f.depth[p]) {  // <- read
    f.depth[p] = z;      // <- too late
    f.image[p] = f.colour[i];
  }
}
