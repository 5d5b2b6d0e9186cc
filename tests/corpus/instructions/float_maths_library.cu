// verdict: right
// launch: --grid 2 --block 64 --args zeros:24576
// bytes: approximate
// Each thread fills its own slots, with arguments that keep clear of poles and overflow.

#include <math.h>

__device__ unsigned hash(unsigned x) {
  x = (x + 77) * 2654435761u;
  x = (x ^ x >> 15) * 1597334677u;
  return x ^ x >> 13;
}

__global__ void library(float* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float u = 0.1f + 0.8f * (hash(i) >> 8) / 16777216.0f;
  float x = 2.0f + 8.0f * (hash(i + 500) >> 8) / 16777216.0f;
  float v = i % 2 ? -u : u, s, c;
  float* o = out + i * 48;
  *o++ = sinf(v);
  *o++ = cosf(v);
  *o++ = tanf(v);
  *o++ = asinf(v);
  *o++ = acosf(v);
  *o++ = atanf(x);
  *o++ = atan2f(v, -x);
  *o++ = sinhf(x);
  *o++ = coshf(x);
  *o++ = tanhf(v);
  *o++ = asinhf(x);
  *o++ = acoshf(x);
  *o++ = atanhf(v);
  *o++ = expf(x);
  *o++ = exp2f(-x);
  *o++ = exp10f(v);
  *o++ = expm1f(v);
  *o++ = logf(x);
  *o++ = log2f(x);
  *o++ = log10f(u);
  *o++ = log1pf(u);
  *o++ = powf(x, v);
  *o++ = powf(-x, (float)(i % 5));
  *o++ = cbrtf(-x);
  *o++ = rcbrtf(x);
  *o++ = rsqrtf(x);
  *o++ = hypotf(x, v);
  *o++ = norm3df(x, u, v);
  *o++ = sinpif(u);
  *o++ = cospif(u / 4);
  *o++ = erff(v);
  *o++ = erfcf(u);
  *o++ = erfinvf(v);
  *o++ = normcdff(v);
  *o++ = tgammaf(x);
  *o++ = lgammaf(x + 1);
  *o++ = 2.0f + sinf(x * 1e6f);
  *o++ = 2.0f + cosf(x * 1e30f);
  sincosf(v, &s, &c);
  *o++ = s;
  *o++ = c;
}
