// verdict: right
// launch: --task zbuffer
// Keys are unique, so exactly one fragment finds its own key in the cell and writes the pixel.

__device__ __forceinline__ unsigned long long keyOf(const Frame& f, int i) {
  return static_cast<unsigned long long>(__float_as_uint(__ldg(f.z + i))) << 32 | unsigned(i);
}

__global__ void __launch_bounds__(256) draw(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < f.n) atomicMin(&f.cell[f.pixel[i]], keyOf(f, i));
}

__global__ void __launch_bounds__(256) draw2(Frame f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= f.n) return;
  int p = f.pixel[i];
  if (f.cell[p] != keyOf(f, i)) return;
  f.depth[p] = f.z[i];
  f.image[p] = f.colour[i];
}
