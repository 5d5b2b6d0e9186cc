// verdict: right
// launch: --task zbuffer
// The first launch fixes the depth, and in the second only one of the tied fragments claims the pixel.

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void draw(Frame f) {
  int i = INDEX;
  if (i < f.n) atomicMin((int*)&f.depth[f.pixel[i]], __float_as_int(f.z[i]));
}

__global__ void draw2(Frame f) {
  int i = INDEX;
  if (i >= f.n) return;
  int p = f.pixel[i];
  if (f.z[i] == f.depth[p] && atomicExch(&f.lock[p], 1) == 0) f.image[p] = f.colour[i];
}
