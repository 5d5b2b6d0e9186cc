// verdict: right
// launch: --grid 4 --block 128 --args zeros:65536
// bytes: exact
// Each thread fills its own slots with correctly rounded results, and every NaN is stored as one pattern.

#include <math.h>

// Zeros, denormals, the smallest normal, 1, halfway cases, the largest float, infinities and NaN.
__constant__ unsigned edges[16] = {0x00000000, 0x80000000, 0x00000001, 0x807fffff, 0x00800000, 0x3f800000,
                                   0xbf800001, 0x33800000, 0x3effffff, 0xbf000000, 0x40200000, 0x4affffff,
                                   0x7f7fffff, 0x7f800000, 0xff800000, 0x7fc00000};

__device__ unsigned hash(unsigned x) {
  x = (x + 77) * 2654435761u;
  x = (x ^ x >> 15) * 1597334677u;
  return x ^ x >> 13;
}

// Any sign and fraction, with a magnitude from 2^-7 to 2^9.
__device__ float ordinary(unsigned i) { return __uint_as_float((hash(i) & 0x87ffffff) + 0x3c000000); }

__device__ unsigned bits(float v) { return v != v ? 0x7fc00000 : __float_as_uint(v); }

__global__ void floats(unsigned* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float a = i < 256 ? __uint_as_float(edges[i % 16]) : ordinary(i);
  float b = i < 256 ? __uint_as_float(edges[i / 16]) : ordinary(i + 1000);
  float c = i < 256 ? __uint_as_float(edges[hash(i) % 16]) : ordinary(i + 2000);
  unsigned* o = out + i * 32;
  *o++ = bits(a + b);
  *o++ = bits(a - b);
  *o++ = bits(a * b);
  *o++ = bits(a / b);
  *o++ = bits(1.0f / a);
  *o++ = bits(sqrtf(a));
  *o++ = bits(fmaf(a, b, c));
  *o++ = bits(a * b + c);
  *o++ = bits(-a);
  *o++ = bits(fabsf(a));
  *o++ = bits(fminf(a, b));
  *o++ = bits(fmaxf(a, b));
  *o++ = bits(fdimf(a, b));
  *o++ = bits(copysignf(a, b));
  *o++ = bits(nextafterf(a, b));
  *o++ = bits(floorf(a));
  *o++ = bits(ceilf(a));
  *o++ = bits(truncf(a));
  *o++ = bits(rintf(a));
  *o++ = bits(nearbyintf(b));
  *o++ = bits(roundf(a));
  *o++ = bits(__saturatef(a));
  *o++ = bits(a < b ? c : a);
  *o++ = (a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | (a != b) << 5;
  *o++ = !(a < c) | !(a <= c) << 1 | !(a > c) << 2 | !(a >= c) << 3 | (a < c || a > c) << 4;
  *o++ = !!isnan(a) | !!isinf(a) << 1 | !!isfinite(a) << 2 | (a == a && signbit(a)) << 3;
}
