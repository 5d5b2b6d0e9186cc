// verdict: right
// launch: --task zbuffer
// Each key reaches the global cell either directly or through a shared slot that one pixel owns.

#define SLOTS 32
#define EMPTY 0xffffffffffffffffull

__global__ void draw(Frame f) {
  __shared__ int owner[SLOTS];
  __shared__ unsigned long long best[SLOTS];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (t < SLOTS) {
    owner[t] = -1;
    best[t] = EMPTY;
  }
  __syncthreads();
  if (i < f.n) {
    int p = f.pixel[i];
    unsigned long long key = (unsigned long long)__float_as_uint(f.z[i]) << 32 | i;
    int was = atomicCAS(&owner[p % SLOTS], -1, p);
    atomicMin(was == -1 || was == p ? &best[p % SLOTS] : &f.cell[p], key);
  }
  __syncthreads();
  if (t < SLOTS && owner[t] >= 0) atomicMin(&f.cell[owner[t]], best[t]);
}

__global__ void finish(Frame f) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= f.pixels || f.cell[p] == EMPTY) return;
  f.depth[p] = __uint_as_float(f.cell[p] >> 32);
  f.image[p] = f.colour[(int)f.cell[p]];
}
