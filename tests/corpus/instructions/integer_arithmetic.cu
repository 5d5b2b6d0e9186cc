// verdict: right
// launch: --grid 4 --block 128 --args zeros:655360
// bytes: exact
// Each thread fills its own slots, and no operation overflows a signed type or divides by zero.

#include <cstdint>

__device__ unsigned long long edges[16] = {0,
                                           1,
                                           2,
                                           0x7f,
                                           0x80,
                                           0xff,
                                           0x7fff,
                                           0x8000,
                                           0x800000,
                                           0x7fffffff,
                                           0x80000000,
                                           0xffffffff,
                                           0x7fffffffffffffff,
                                           0x8000000000000000,
                                           0xfffffffffffffff9,
                                           0xffffffffffffffff};

__device__ unsigned long long hash(unsigned long long x) {
  x = (x + 77) * 0x9e3779b97f4a7c15ull;
  x = (x ^ x >> 29) * 0xa5c3b2d1e0f49687ull;
  return x ^ x >> 32;
}

// S and U are the signed and unsigned types of one width, and W is U or its unsigned promotion.
template <class S, class U, class W>
__device__ void exercise(uint64_t* o, U a, U b) {
  const S x = S(a), y = S(b), lowest = S(U(1) << (8 * sizeof(U) - 1));
  const int shift = b % (8 * sizeof(U));
  const bool divisible = y != 0 && !(x == lowest && y == -1);
  *o++ = U(W(a) + b);
  *o++ = S(W(a) - b);
  *o++ = S(W(a) * b);
  *o++ = U(W(a) * b + a);
  *o++ = U(W(0) - a);
  *o++ = b ? a / b : 0;
  *o++ = b ? a % b : 0;
  *o++ = divisible ? x / y : 0;
  *o++ = divisible ? x % y : 0;
  *o++ = a / 7;
  *o++ = x / 10;
  *o++ = x % 8;
  *o++ = a % 100;
  *o++ = a & b;
  *o++ = U(a | ~b);
  *o++ = a ^ b;
  *o++ = U(W(a) << shift);
  *o++ = a >> shift;
  *o++ = x >> shift;
  *o++ = U(W(a) << 3 | a >> (8 * sizeof(U) - 3));
  *o++ = a < b ? a : b;
  *o++ = a > b ? a : b;
  *o++ = x < y ? x : y;
  *o++ = x > y ? x : y;
  *o++ = x == lowest ? 0 : x < 0 ? -x : x;
  *o++ = (a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4;
  *o++ = (x < y) | (x <= y) << 1 | (x > y) << 2 | (x >= y) << 3 | (x != y) << 4;
  *o++ = (x < 0) != (y < 0);
  *o++ = uint64_t(int64_t(x)) * uint64_t(int64_t(y));
  *o++ = uint64_t(a) * b;
  *o++ = int8_t(a);
  *o++ = int16_t(b);
  *o++ = int32_t(a);
}

__global__ void integers(uint64_t* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const uint64_t a = i < 256 ? edges[i % 16] : hash(i);
  const uint64_t b = i < 256 ? edges[i / 16] : hash(~i) >> i % 64;
  out += i * 160;
  exercise<int8_t, uint8_t, unsigned>(out, a, b);
  exercise<int16_t, uint16_t, unsigned>(out + 40, a, b);
  exercise<int32_t, uint32_t, uint32_t>(out + 80, a, b);
  exercise<int64_t, uint64_t, uint64_t>(out + 120, a, b);
}
