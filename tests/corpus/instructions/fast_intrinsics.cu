// verdict: right
// launch: --grid 2 --block 64 --args zeros:8192
// bytes: approximate
// Each thread fills its own slots, with arguments for which the fast forms have a small relative error.

__device__ unsigned hash(unsigned x) {
  x = (x + 77) * 2654435761u;
  x = (x ^ x >> 15) * 1597334677u;
  return x ^ x >> 13;
}

__global__ void fast(float* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float angle = 0.5f + 0.5f * (hash(i) >> 8) / 16777216.0f;
  float x = 2.0f + 3.0f * (hash(i + 500) >> 8) / 16777216.0f;
  float s, c;
  float* o = out + i * 16;
  *o++ = __sinf(angle);
  *o++ = __cosf(angle);
  *o++ = __tanf(angle);
  __sincosf(-angle, &s, &c);
  *o++ = s;
  *o++ = c;
  *o++ = __expf(x);
  *o++ = __expf(-x);
  *o++ = __exp10f(angle);
  *o++ = __logf(x);
  *o++ = __log2f(x);
  *o++ = __log10f(x);
  *o++ = __powf(x, angle);
  *o++ = __fdividef(angle, x);
  *o++ = __frsqrt_rn(x);
}
