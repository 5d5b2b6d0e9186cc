// verdict: wrong
// launch: --task zbuffer
// A barrier waits for one block only, so a block can claim a pixel before a nearer fragment arrives.

__global__ void draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool live = i < f.n;
  int p = live ? f.pixel[i] : 0;
  int bits = live ? __float_as_int(f.z[i]) : 0;
  int* depth = (int*)f.depth;
  if (live) atomicMin(&depth[p], bits);
  __threadfence();
  __syncthreads();
  if (live && atomicAdd(&depth[p], 0) == bits && atomicExch(&f.lock[p], 1) == 0) f.image[p] = f.colour[i];
}
