__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  float z = f.z[i];
  float old = __int_as_float(atomicMin(
      (int*)&f.depth[p], __float_as_int(z)));
  if (z < old) {
    f.image[p] = f.colour[i];
  }
}
