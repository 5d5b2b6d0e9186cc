// verdict: right
// launch: --task zbuffer
// Half of the threads stride over all the fragments, and each fragment gets one packed atomic minimum.

template <typename Body>
__device__ void forEach(int count, Body body) {
  int workers = gridDim.x * blockDim.x / 2;
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  if (first >= workers) return;
  for (int i = first; i < count; i += workers) body(i);
}

__global__ void draw(Frame f) {
  forEach(f.n, [&](int i) {
    unsigned long long depthBits = __float_as_uint(f.z[i]);
    atomicMin(&f.cell[f.pixel[i]], depthBits << 32 | i);
  });
}

__global__ void finish(Frame f) {
  forEach(f.pixels, [&](int p) {
    if (~f.cell[p]) {
      unsigned i = f.cell[p] & 0xffffffffu;
      f.depth[p] = f.z[i];
      f.image[p] = f.colour[i];
    }
  });
}
