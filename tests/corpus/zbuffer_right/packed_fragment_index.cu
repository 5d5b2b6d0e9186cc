// verdict: right
// launch: --task zbuffer
// The smallest key names one nearest fragment, whose depth and colour are copied in a later launch.

#include <cstdint>

extern "C" __global__ void draw(Frame f) {
  const int id = threadIdx.x + blockDim.x * blockIdx.x;
  if (id < f.n) {
    const uint64_t bits = __float_as_uint(f.z[id]);
    atomicMin(f.cell + f.pixel[id], (bits << 32) + static_cast<uint32_t>(id));
  }
}

extern "C" __global__ void finish(Frame f) {
  const int id = threadIdx.x + blockDim.x * blockIdx.x;
  if (id < f.pixels && f.cell[id] != UINT64_MAX) {
    const uint32_t winner = static_cast<uint32_t>(f.cell[id]);
    f.depth[id] = f.z[winner];
    f.image[id] = f.colour[winner];
  }
}
