// verdict: wrong
// launch: --task zbuffer
// Fences order a thread's own accesses, and keep no other thread out between the test and the store.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  __threadfence();
  if (f.z[i] < f.depth[p]) {
    __threadfence();
    f.depth[p] = f.z[i];
    __threadfence();
    f.image[p] = f.colour[i];
  }
  __threadfence();
}
