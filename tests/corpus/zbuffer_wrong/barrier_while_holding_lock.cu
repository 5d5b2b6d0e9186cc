// verdict: hang
// launch: --task zbuffer
// The holder waits at the barrier for a thread of its own block that is spinning on the same lock.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool live = i < f.n;
  int p = live ? f.pixel[i] : 0;
  while (live && atomicCAS(&f.lock[p], 0, 1) != 0) {
  }
  __threadfence();
  if (live && f.z[i] < f.depth[p]) {
    f.depth[p] = f.z[i];
    f.image[p] = f.colour[i];
  }
  __threadfence();
  __syncthreads();
  if (live) atomicExch(&f.lock[p], 0);
}
