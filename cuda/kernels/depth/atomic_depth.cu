// The depth ends right. But a nearer point can come
// and go between our atomic and our colour.
__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  // The bits of positive floats order as they do.
  int z = __float_as_int(f.z[i]);
  if (z < atomicMin((int*)&f.depth[p], z)) {
    f.image[p] = f.colour[i];  // <- late
  }
}
