// verdict: right
// launch: --grid 2x2 --block 16x8 --args zeros:7200,30,15,0.25
// bytes: approximate
// Each thread shades its own pixel, and every result stays well away from zero.

#include <cuda_runtime.h>
#include <math.h>

__global__ void ripple(float4* image, int width, int height, float phase) {
  int2 p = make_int2(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y);
  if (p.x >= width || p.y >= height) return;
  float dx = p.x - width * 0.5f + 0.25f, dy = p.y - height * 0.5f + 0.25f;
  float r = sqrtf(dx * dx + dy * dy);
  image[p.y * width + p.x] =
      make_float4(2.0f + cosf(r - phase), expf(-r / 10), 5.0f + atan2f(dy, dx), powf(1.0f + r, 0.45f));
}
