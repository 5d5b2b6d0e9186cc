// verdict: right
// launch: --grid 4 --block 128 --args zeros:81920
// bytes: exact
// Each thread fills its own slots with results whose rounding IEEE 754 fixes, with one pattern for NaN.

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

#define EACH_MODE(name, ...)           \
  *o++ = bits(name##_rn(__VA_ARGS__)); \
  *o++ = bits(name##_rz(__VA_ARGS__)); \
  *o++ = bits(name##_ru(__VA_ARGS__)); \
  *o++ = bits(name##_rd(__VA_ARGS__))

__global__ void directed(unsigned* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float a = i < 256 ? __uint_as_float(edges[i % 16]) : ordinary(i);
  float b = i < 256 ? __uint_as_float(edges[i / 16]) : ordinary(i + 1000);
  float c = i < 256 ? __uint_as_float(edges[hash(i) % 16]) : ordinary(i + 2000);
  unsigned* o = out + i * 40;
  EACH_MODE(__fadd, a, b);
  EACH_MODE(__fsub, a, b);
  EACH_MODE(__fmul, a, b);
  EACH_MODE(__fdiv, a, b);
  EACH_MODE(__fmaf, a, b, c);
  EACH_MODE(__fmaf, a, b, -(a * b));
  EACH_MODE(__frcp, a);
  EACH_MODE(__fsqrt, a);
}
