// verdict: fault
// launch: --task zbuffer
// The guard lets thread n through, and it reads one fragment past the end.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > f.n) return;
  atomicMin((int*)f.depth + f.pixel[i], __float_as_int(f.z[i]));
}

__global__ void draw2(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > f.n) return;
  int p = f.pixel[i];
  if (f.z[i] == f.depth[p] && atomicAdd(&f.lock[p], 1) == 0) f.image[p] = f.colour[i];
}
