// volatile makes each access fresh, and fences
// order them. Neither joins the read to the write.
__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  float z = f.z[i];
  volatile float* depth = f.depth;
  if (z < depth[p]) {  // <- read
    depth[p] = z;      // <- too late
    __threadfence();
    f.image[p] = f.colour[i];
    __threadfence();
  }
}
