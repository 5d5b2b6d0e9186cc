// verdict: right
// launch: --task zbuffer
// Depth only ever falls, so the unlocked test rejects only losers, and it is repeated under the lock.

struct Guard {
  int* word;
  __device__ explicit Guard(int* w) : word(w) {
    while (atomicCAS(word, 0, 1)) __nanosleep(20);
    __threadfence();
  }
  __device__ ~Guard() {
    __threadfence();
    atomicExch(word, 0);
  }
};

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  float z = f.z[i];
  if (z >= f.depth[p]) return;
  Guard guard(&f.lock[p]);
  if (z >= f.depth[p]) return;
  f.depth[p] = z;
  f.image[p] = f.colour[i];
}
