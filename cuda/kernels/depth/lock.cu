// Of two at one depth the smaller colour wins, so
// that no schedule can change the picture.
__device__ bool wins(Frame f, int i, int p) {
  if (f.z[i] != f.depth[p]) return f.z[i] < f.depth[p];
  uchar3 a = f.colour[i], b = f.image[p];
  return (a.x << 16 | a.y << 8 | a.z) < (b.x << 16 | b.y << 8 | b.z);
}

// One thread at a time tests a pixel and writes it.
// The fences carry its writes to the next holder.
// Since Volta each lane is scheduled by itself, so
// a holder can go on while its own warp spins.
__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  volatile float* depth = &f.depth[p];
  while (f.z[i] <= *depth) {  // the beaten leave
    if (atomicCAS(&f.lock[p], 0, 1) == 0) {
      __threadfence();
      if (wins(f, i, p)) {  // <- alone
        *depth = f.z[i];
        f.image[p] = f.colour[i];
      }
      __threadfence();
      atomicExch(&f.lock[p], 0);  // <- release
      return;
    }
  }
}
