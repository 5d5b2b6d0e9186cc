// verdict: fault
// launch: --task zbuffer
// Pixels are three bytes apart, so a four-byte exchange on the image is misaligned for most of them.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < f.n) atomicMin((int*)&f.depth[f.pixel[i]], __float_as_int(f.z[i]));
}

__global__ void draw2(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  uchar3 c = f.colour[i];
  if (f.z[i] == f.depth[p]) atomicExch((int*)&f.image[p], c.x | c.y << 8 | c.z << 16);
}
