// verdict: wrong
// launch: --task zbuffer
// Tied fragments all store their three bytes, so a pixel can end with a mixture of their colours.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < f.n) atomicMin((int*)&f.depth[f.pixel[i]], __float_as_int(f.z[i]));
}

__global__ void draw2(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < f.n && f.z[i] == f.depth[f.pixel[i]]) f.image[f.pixel[i]] = f.colour[i];
}
