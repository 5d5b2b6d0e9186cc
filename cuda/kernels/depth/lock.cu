typedef unsigned long long Cell;

// Depth in the high half, colour in the low half.
// The bits of positive floats order as they do.
__device__ Cell pack(float z, uchar3 c) {
  Cell rgb = c.x << 16 | c.y << 8 | c.z;
  return (Cell)__float_as_uint(z) << 32 | rgb;
}

// One thread at a time tests a pixel and writes it.
// The fences carry its writes to the next holder.
// Beaten threads leave the queue, so it drains.
__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  Cell mine = pack(f.z[i], f.colour[i]);
  volatile Cell* best = &f.cell[p];
  while (mine < *best) {
    if (atomicCAS(&f.lock[p], 0, 1) == 0) {  // <- take
      __threadfence();
      if (mine < *best) {
        *best = mine;
        f.depth[p] = f.z[i];
        f.image[p] = f.colour[i];
      }
      __threadfence();
      atomicExch(&f.lock[p], 0);  // <- release
    }
  }
}
