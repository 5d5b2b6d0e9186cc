// verdict: right
// launch: --grid 2 --block 128 --args zeros:163840
// bytes: exact
// Each thread fills its own slots, and PTX defines the conversions of NaN and of values out of range.

typedef unsigned long long u64;

__constant__ double reals[28] = {0.0,
                                 -0.0,
                                 0.5,
                                 -0.5,
                                 1.5,
                                 2.5,
                                 -2.5,
                                 0.49999999999999994,
                                 1e-310,
                                 -1e-45,
                                 0x1p-150,
                                 0x1.8p-149,
                                 0x1.000001p0,
                                 0x1.000003p0,
                                 0x1.ffffffp127,
                                 2147483647.5,
                                 2147483648.0,
                                 -2147483648.5,
                                 4294967295.5,
                                 4294967296.0,
                                 0x1p63,
                                 -0x1p63,
                                 0x1p64,
                                 1e300,
                                 -1e300,
                                 -1.0,
                                 0x1.fffffffp-127,
                                 8388607.5};
__constant__ u64 specials[4] = {0x7ff0000000000000, 0xfff0000000000000, 0x7ff8000000000000,
                                0xfff8000000000001};
__constant__ u64 wholes[12] = {0,
                               1,
                               ~0ull,
                               0x1000001,
                               0x1000003,
                               0x7fffffff,
                               0x80000000,
                               0xffffffff,
                               0x20000000000001,
                               0x7fffffffffffffff,
                               0x8000000000000000,
                               0x8000008000000001};

__device__ unsigned long long hash(unsigned long long x) {
  x = (x + 77) * 0x9e3779b97f4a7c15ull;
  x = (x ^ x >> 29) * 0xa5c3b2d1e0f49687ull;
  return x ^ x >> 32;
}

template <class T>
__device__ u64 bits(T v) {
  return v;
}
__device__ u64 bits(float v) { return v != v ? 0x7fc00000 : __float_as_uint(v); }
__device__ u64 bits(double v) { return v != v ? 0x7ff8000000000000 : __double_as_longlong(v); }

#define EACH_MODE(name, ...)           \
  *o++ = bits(name##_rn(__VA_ARGS__)); \
  *o++ = bits(name##_rz(__VA_ARGS__)); \
  *o++ = bits(name##_ru(__VA_ARGS__)); \
  *o++ = bits(name##_rd(__VA_ARGS__))

__global__ void convert(u64* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  u64 n = i < 12 ? wholes[i] : hash(i) >> (i % 2 ? i % 64 : 0);
  double d = i < 28 ? reals[i] : i < 32 ? __longlong_as_double(specials[i - 28]) : (long long)n / 1024.0;
  float f = (float)d;
  u64* o = out + i * 80;
  EACH_MODE(__float2int, f);
  EACH_MODE(__float2uint, f);
  EACH_MODE(__float2ll, f);
  EACH_MODE(__float2ull, f);
  EACH_MODE(__double2int, d);
  EACH_MODE(__double2uint, d);
  EACH_MODE(__double2ll, d);
  EACH_MODE(__double2ull, d);
  EACH_MODE(__double2float, d);
  EACH_MODE(__int2float, (int)n);
  EACH_MODE(__uint2float, (unsigned)n);
  EACH_MODE(__ll2float, (long long)n);
  EACH_MODE(__ull2float, n);
  EACH_MODE(__ll2double, (long long)n);
  EACH_MODE(__ull2double, n);
  *o++ = bits((double)f);
  *o++ = bits((double)(int)n);
  *o++ = bits((double)(unsigned)n);
  *o++ = bits((float)(short)n);
  *o++ = bits((float)(unsigned char)n);
  *o++ = bits((double)(signed char)n);
  *o++ = fabsf(f) < 32000 ? (short)f : 0;
  *o++ = d >= 0 && d < 256 ? (unsigned char)d : 0;
  *o++ = fabsf(f) < 1e18f ? llroundf(f) : 0;
  *o++ = fabs(d) < 1e18 ? llrint(d) : 0;
}
