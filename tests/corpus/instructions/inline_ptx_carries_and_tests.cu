// verdict: right
// launch: --grid 4 --block 128 --args zeros:98304
// bytes: exact
// Each thread fills its own slots, and PTX defines these instructions for every operand given to them.

__constant__ unsigned edges[16] = {0,          1,          0x7f,       0x80,       0x100,      0x8000,
                                   0x7fffff,   0x800000,   0x3f000000, 0x7f800000, 0x7fffffff, 0x80000000,
                                   0xbf800000, 0xff800000, 0xffffff7f, 0xffffffff};

__device__ unsigned hash(unsigned x) {
  x = (x + 77) * 2654435761u;
  x = (x ^ x >> 15) * 1597334677u;
  return x ^ x >> 13;
}

#define TEST(op, x) asm("{ .reg .pred p; " op " p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(*o++) : "f"(x))

__global__ void carries(unsigned* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned a = i < 256 ? edges[i % 16] : hash(i), b = i < 256 ? edges[i / 16] : hash(~i);
  unsigned c = hash(i + 999);
  float x = __uint_as_float(a), y = __uint_as_float(b), real;
  unsigned* o = out + i * 48;
  asm("add.cc.u32 %0, %3, %4; addc.cc.u32 %1, %4, %5; addc.u32 %2, 0, 0;"
      : "=&r"(o[0]), "=&r"(o[1]), "=&r"(o[2])
      : "r"(a), "r"(b), "r"(c));
  asm("sub.cc.u32 %0, %3, %4; subc.cc.u32 %1, %4, %5; subc.u32 %2, 0, 0;"
      : "=&r"(o[3]), "=&r"(o[4]), "=&r"(o[5])
      : "r"(a), "r"(b), "r"(c));
  asm("mad.lo.cc.u32 %0, %2, %3, %4; madc.hi.u32 %1, %2, %3, 0;"
      : "=&r"(o[6]), "=&r"(o[7])
      : "r"(a), "r"(b), "r"(c));
  o += 8;
  asm("add.sat.s32 %0, %1, %2;" : "=r"(*o++) : "r"(a), "r"(b));
  asm("sub.sat.s32 %0, %1, %2;" : "=r"(*o++) : "r"(a), "r"(b));
  asm("mad.hi.sat.s32 %0, %1, %2, %3;" : "=r"(*o++) : "r"(a), "r"(b), "r"(c));
  asm("set.lt.u32.s32 %0, %1, %2;" : "=r"(*o++) : "r"(a), "r"(b));
  asm("set.hs.u32.u32 %0, %1, %2;" : "=r"(*o++) : "r"(a), "r"(b));
  asm("set.gtu.s32.f32 %0, %1, %2;" : "=r"(*o++) : "f"(x), "f"(y));
  asm("set.le.f32.f32 %0, %1, %2;" : "=f"(real) : "f"(x), "f"(y));
  *o++ = __float_as_uint(real);
  asm("slct.u32.s32 %0, %1, %2, %3;" : "=r"(*o++) : "r"(b), "r"(c), "r"(a));
  asm("slct.u32.f32 %0, %1, %2, %3;" : "=r"(*o++) : "r"(b), "r"(c), "f"(x));
  TEST("testp.finite.f32", x);
  TEST("testp.infinite.f32", x);
  TEST("testp.number.f32", x);
  TEST("testp.notanumber.f32", x);
  TEST("testp.normal.f32", x);
  TEST("testp.subnormal.f32", x);
  asm("cvt.sat.s8.s32 %0, %1;" : "=r"(*o++) : "r"(a));
  asm("cvt.sat.u8.s32 %0, %1;" : "=r"(*o++) : "r"(a));
  asm("cvt.sat.s16.u32 %0, %1;" : "=r"(*o++) : "r"(a));
  asm("cvt.sat.u32.s32 %0, %1;" : "=r"(*o++) : "r"(a));
  asm("cvt.sat.s32.s64 %0, %1;" : "=r"(*o++) : "l"((long long)(int)a * (int)b));
  asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(*o++) : "f"((int)(c % 1200) * 0.25f - 20));
  asm("cvt.sat.f32.f32 %0, %1;" : "=f"(real) : "f"(x));
  *o++ = __float_as_uint(real);
  asm("mad.rn.sat.f32 %0, %1, %2, %3;" : "=f"(real) : "f"(x), "f"(y), "f"(0.25f));
  *o++ = __float_as_uint(real);
}
