// verdict: right
// launch: --grid 2 --block 64 --args zeros:49152
// bytes: approximate-double
// Each thread fills its own slots, with arguments that keep clear of poles and overflow.

#include <cmath>

__constant__ double large[8] = {1e5, 3e8, 2147483649.0, -1e15, 1e22, 0x1p200, -1e150, 1e300};

__device__ unsigned hash(unsigned x) {
  x = (x + 77) * 2654435761u;
  x = (x ^ x >> 15) * 1597334677u;
  return x ^ x >> 13;
}

__global__ void library(double* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  double u = 0.1 + 0.8 * hash(i) / 4294967296.0;
  double x = 2.0 + 8.0 * hash(i + 500) / 4294967296.0;
  double v = i % 2 ? -u : u, s, c;
  double* o = out + i * 48;
  *o++ = sin(v);
  *o++ = cos(v);
  *o++ = tan(v);
  *o++ = asin(v);
  *o++ = acos(v);
  *o++ = atan(x);
  *o++ = atan2(v, -x);
  *o++ = sinh(x);
  *o++ = cosh(x);
  *o++ = tanh(v);
  *o++ = asinh(x);
  *o++ = acosh(x);
  *o++ = atanh(v);
  *o++ = exp(x);
  *o++ = exp2(-x);
  *o++ = exp10(v);
  *o++ = expm1(v);
  *o++ = log(x);
  *o++ = log2(x);
  *o++ = log10(u);
  *o++ = log1p(u);
  *o++ = pow(x, v);
  *o++ = pow(-x, (double)(i % 5));
  *o++ = cbrt(-x);
  *o++ = rcbrt(x);
  *o++ = rsqrt(x);
  *o++ = hypot(x, v);
  *o++ = norm3d(x, u, v);
  *o++ = sinpi(u);
  *o++ = cospi(u / 4);
  *o++ = erf(v);
  *o++ = erfc(u);
  *o++ = erfinv(v);
  *o++ = normcdf(v);
  *o++ = tgamma(x);
  *o++ = lgamma(x + 1);
  *o++ = 2.0 + sin(x * large[i % 8]);
  *o++ = 2.0 + cos(x * large[i % 8]);
  sincos(v, &s, &c);
  *o++ = s;
  *o++ = c;
}
