// verdict: right
// launch: --grid 3 --block 128 --args zeros:73728
// bytes: exact
// Each thread fills its own slots with results that are exact by definition, with one pattern for NaN.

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

__device__ unsigned long long bits(double v) { return v != v ? 0x7ff8000000000000 : __double_as_longlong(v); }

__global__ void pieces(unsigned long long* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float a = i < 256 ? __uint_as_float(edges[i % 16]) : ordinary(i);
  float b = i < 256 ? __uint_as_float(edges[i / 16]) : ordinary(i + 1000);
  double x = a * 1.1, y = b * 0.7, wholeDouble;
  float whole;
  int exponent;
  unsigned long long* o = out + i * 24;
  *o++ = bits(fmodf(a, b));
  *o++ = bits(remainderf(a, b));
  *o++ = bits(frexpf(a, &exponent));
  *o++ = isfinite(a) ? exponent : 0;
  *o++ = bits(ldexpf(a, (int)(i % 41) - 20));
  *o++ = bits(scalbnf(b, (int)(i % 7) * 40));
  *o++ = bits(modff(a, &whole));
  *o++ = bits(whole);
  *o++ = bits(logbf(a));
  *o++ = ilogbf(a);
  *o++ = bits(fmod(x, y));
  *o++ = bits(remainder(x, y));
  *o++ = bits(frexp(x, &exponent));
  *o++ = isfinite(x) ? exponent : 0;
  *o++ = bits(ldexp(x, (int)(i % 23) * 100 - 1100));
  *o++ = bits(modf(x, &wholeDouble));
  *o++ = bits(wholeDouble);
  *o++ = bits(logb(x));
  *o++ = ilogb(x);
}
