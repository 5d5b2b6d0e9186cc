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

#define ONE(op, x) asm(op " %0, %1;" : "=r"(*o++) : "r"(x))
#define TWO(op, x, y) asm(op " %0, %1, %2;" : "=r"(*o++) : "r"(x), "r"(y))
#define THREE(op, x, y, z) asm(op " %0, %1, %2, %3;" : "=r"(*o++) : "r"(x), "r"(y), "r"(z))

__global__ void bitwise(unsigned* out) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned a = i < 256 ? edges[i % 16] : hash(i), b = i < 256 ? edges[i / 16] : hash(~i);
  unsigned c = hash(i + 999), start = c % 40, length = c / 40 % 40;
  unsigned long long wide = (unsigned long long)a << 32 | b, field;
  unsigned* o = out + i * 48;
  asm("lop3.b32 %0, %1, %2, %3, 0x96;" : "=r"(*o++) : "r"(a), "r"(b), "r"(c));
  asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(*o++) : "r"(a), "r"(b), "r"(c));
  asm("bfi.b32 %0, %1, %2, %3, %4;" : "=r"(*o++) : "r"(a), "r"(b), "r"(start), "r"(length));
  THREE("bfe.u32", a, start, length);
  THREE("bfe.s32", a, start, length);
  asm("bfe.s64 %0, %1, %2, %3;" : "=l"(field) : "l"(wide), "r"(2 * start), "r"(length));
  *o++ = field;
  *o++ = field >> 32;
  ONE("bfind.u32", a);
  ONE("bfind.s32", a);
  ONE("bfind.shiftamt.u32", a);
  asm("bfind.s64 %0, %1;" : "=r"(*o++) : "l"(wide));
  ONE("cnot.b32", a);
  THREE("prmt.b32", a, b, c);
  THREE("prmt.b32.f4e", a, b, c);
  THREE("prmt.b32.b4e", a, b, c);
  THREE("prmt.b32.rc8", a, b, c);
  THREE("prmt.b32.ecl", a, b, c);
  THREE("prmt.b32.ecr", a, b, c);
  THREE("prmt.b32.rc16", a, b, c);
  TWO("shl.b32", a, start);
  TWO("shr.u32", a, start);
  TWO("shr.s32", a, start);
  TWO("mul24.hi.s32", a, b);
  THREE("mad24.lo.u32", a, b, c);
  asm("mov.u32 %0, %%laneid;" : "=r"(*o++));
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(*o++));
}
