// verdict: wrong
// launch: --task zbuffer
// No fence follows the taking of the lock, so the plain read of the depth can be stale.

#define LOCK(word) while (atomicCAS(word, 0, 1))
#define UNLOCK(word) (__threadfence(), atomicExch(word, 0))

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  LOCK(f.lock + p);
  if (f.z[i] < f.depth[p]) {
    f.depth[p] = f.z[i];
    f.image[p] = f.colour[i];
  }
  UNLOCK(f.lock + p);
}
