// verdict: right
// launch: --grid 4 --block 128 --args zeros:163840
// bytes: exact
// Each thread fills its own slots with results whose rounding IEEE 754 fixes, with one pattern for NaN.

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

#define EACH_MODE(name, ...)           \
  *o++ = bits(name##_rn(__VA_ARGS__)); \
  *o++ = bits(name##_rz(__VA_ARGS__)); \
  *o++ = bits(name##_ru(__VA_ARGS__)); \
  *o++ = bits(name##_rd(__VA_ARGS__))

__global__ void directed(unsigned long long* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  double a = i < 256 ? __longlong_as_double(edges[i % 16]) : ordinary(i);
  double b = i < 256 ? __longlong_as_double(edges[i / 16]) : ordinary(i + 1000);
  double c = i < 256 ? __longlong_as_double(edges[hash(i) % 16]) : ordinary(i + 2000);
  unsigned long long* o = out + i * 40;
  EACH_MODE(__dadd, a, b);
  EACH_MODE(__dsub, a, b);
  EACH_MODE(__dmul, a, b);
  EACH_MODE(__ddiv, a, b);
  EACH_MODE(__fma, a, b, c);
  EACH_MODE(__fma, a, b, -(a * b));
  EACH_MODE(__drcp, a);
  EACH_MODE(__dsqrt, a);
}
