__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  int z = __float_as_int(f.z[i]);
  int old = atomicMin((int*)&f.depth[p], z);
  if (z < old) {
    f.image[p] = f.colour[i];
  }
}
