// verdict: wrong
// launch: --task zbuffer
// Two fragments can both pass the test, and the farther one can then store last.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  if (f.z[i] < f.depth[p]) {
    f.depth[p] = f.z[i];
    f.image[p] = f.colour[i];
  }
}
