// verdict: right
// launch: --grid 4 --block 128 --args zeros:131072
// bytes: exact
// Each thread fills its own slots with correctly rounded results, and every NaN is stored as one pattern.

#include <cmath>

// Zeros, denormals, the smallest normal, 1, halfway cases, the largest double, infinities and NaN.
__device__ unsigned long long edges[16] = {
    0x0000000000000000, 0x8000000000000000, 0x0000000000000001, 0x800fffffffffffff,
    0x0010000000000000, 0x3ff0000000000000, 0xbff0000000000001, 0x3ca0000000000000,
    0x3fdfffffffffffff, 0xbfe0000000000000, 0x4004000000000000, 0x432fffffffffffff,
    0x7fefffffffffffff, 0x7ff0000000000000, 0xfff0000000000000, 0x7ff8000000000000};

__device__ unsigned long long hash(unsigned long long x) {
  x = (x + 77) * 0x9e3779b97f4a7c15ull;
  x = (x ^ x >> 29) * 0xa5c3b2d1e0f49687ull;
  return x ^ x >> 32;
}

// Any sign and fraction, with a magnitude from 2^-7 to 2^9.
__device__ double ordinary(unsigned i) {
  return __longlong_as_double((hash(i) & 0x80ffffffffffffff) + 0x3f80000000000000);
}

__device__ unsigned long long bits(double v) { return v != v ? 0x7ff8000000000000 : __double_as_longlong(v); }

__global__ void doubles(unsigned long long* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  double a = i < 256 ? __longlong_as_double(edges[i % 16]) : ordinary(i);
  double b = i < 256 ? __longlong_as_double(edges[i / 16]) : ordinary(i + 1000);
  double c = i < 256 ? __longlong_as_double(edges[hash(i) % 16]) : ordinary(i + 2000);
  unsigned long long* o = out + i * 32;
  *o++ = bits(a + b);
  *o++ = bits(a - b);
  *o++ = bits(a * b);
  *o++ = bits(a / b);
  *o++ = bits(1.0 / a);
  *o++ = bits(sqrt(a));
  *o++ = bits(fma(a, b, c));
  *o++ = bits(a * b + c);
  *o++ = bits(-a);
  *o++ = bits(fabs(a));
  *o++ = bits(fmin(a, b));
  *o++ = bits(fmax(a, b));
  *o++ = bits(fdim(a, b));
  *o++ = bits(copysign(a, b));
  *o++ = bits(nextafter(a, b));
  *o++ = bits(floor(a));
  *o++ = bits(ceil(a));
  *o++ = bits(trunc(a));
  *o++ = bits(rint(a));
  *o++ = bits(round(a));
  *o++ = bits(__hiloint2double(__double2hiint(a), __double2loint(b)));
  *o++ = (a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | (a != b) << 5;
  *o++ = !(a < c) | !(a <= c) << 1 | !(a > c) << 2 | !(a >= c) << 3 | (a < c || a > c) << 4;
  *o++ = !!isnan(a) | !!isinf(a) << 1 | !!isfinite(a) << 2 | (a == a && signbit(a)) << 3;
}
