// verdict: right
// launch: --grid 4 --block 128 --args zeros:196608
// bytes: exact
// Each thread fills its own slots, and these intrinsics are defined for every value given to them.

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

__global__ void intrinsics(unsigned long long* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long p = i < 256 ? edges[i % 16] : hash(i);
  unsigned long long q = i < 256 ? edges[i / 16] : hash(~i);
  unsigned a = p, b = q, c = hash(i + 999), shift = i % 71;
  int x = a, y = b;
  unsigned long long* o = out + i * 48;
  *o++ = __mulhi(x, y);
  *o++ = __umulhi(a, b);
  *o++ = __mul64hi(p, q);
  *o++ = __umul64hi(p, q);
  *o++ = __mul24(x, y);
  *o++ = __umul24(a, b);
  *o++ = __popc(a);
  *o++ = __popcll(p);
  *o++ = __clz(x);
  *o++ = __clzll(p);
  *o++ = __ffs(x);
  *o++ = __ffsll(p);
  *o++ = __brev(a);
  *o++ = __brevll(p);
  *o++ = __byte_perm(a, b, c & 0x7777);
  *o++ = __byte_perm(a, b, 0x0123);
  *o++ = __funnelshift_l(a, b, shift);
  *o++ = __funnelshift_lc(a, b, shift);
  *o++ = __funnelshift_r(a, b, shift);
  *o++ = __funnelshift_rc(a, b, shift);
  *o++ = __sad(x, y, c);
  *o++ = __usad(a, b, c);
  *o++ = __hadd(x, y);
  *o++ = __rhadd(x, y);
  *o++ = __uhadd(a, b);
  *o++ = __urhadd(a, b);
  *o++ = __dp4a(x, y, (int)c >> 4);
  *o++ = __dp4a(a, b, c);
  *o++ = __dp2a_lo(x, y, (int)c >> 4);
  *o++ = __dp2a_hi(a, b, c);
  *o++ = __fns(a, c % 32, (int)(i % 13) - 6);
  *o++ = __fns(b, 0, 1 + i % 31);
}
