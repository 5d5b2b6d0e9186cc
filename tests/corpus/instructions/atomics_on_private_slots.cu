// verdict: right
// launch: --grid 4 --block 64 --args zeros:262144,zeros:2048
// bytes: exact
// Every atomic works on a word that one thread owns, so even the values it returns are fixed.

typedef unsigned long long u64;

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

// Stores the word's value before each operation, which is the result of the one before.
template <class T>
__device__ __forceinline__ void integers(u64*& o, T* p, T a, T b) {
  *p = a;
  *o++ = atomicMin(p, b);
  *o++ = atomicXor(p, a);
  *o++ = atomicMax(p, b);
  *o++ = atomicAnd(p, a);
  *o++ = atomicOr(p, b);
  *o++ = atomicAdd(p, a);
  *o++ = atomicExch(p, a);
  *o++ = atomicCAS(p, b, T(5));
  *o++ = atomicCAS(p, a, b);
  *o++ = *p;
}

union Word {
  int i;
  unsigned u;
  u64 wide;
  long long signedWide;
  float f;
  double d;
  unsigned short halves[4];
};

__device__ __forceinline__ void everyType(u64* o, Word* w, u64 a, u64 b) {
  integers<int>(o, &w->i, a, b);
  integers<unsigned>(o, &w->u, a, b);
  integers<u64>(o, &w->wide, a, b);
  w->u = a;
  *o++ = atomicInc(&w->u, (unsigned)b);
  *o++ = atomicDec(&w->u, (unsigned)b);
  *o++ = atomicSub(&w->u, (unsigned)b);
  *o++ = atomicAdd_block(&w->u, 3u);
  *o++ = atomicAdd_system(&w->u, 5u);
  *o++ = w->u;
  w->signedWide = a;
  *o++ = atomicMin(&w->signedWide, (long long)b);
  *o++ = atomicMax(&w->signedWide, (long long)~b);
  *o++ = w->signedWide;
  w->f = (int)a / 3.0f;
  *o++ = __float_as_uint(atomicAdd(&w->f, (int)b / 7.0f));
  *o++ = __float_as_uint(atomicExch(&w->f, -0.0f));
  *o++ = __float_as_uint(w->f);
  w->d = (long long)a / 3.0;
  *o++ = __double_as_longlong(atomicAdd(&w->d, (long long)b / 7.0));
  *o++ = __double_as_longlong(w->d);
  w->halves[1] = a;
  *o++ = atomicCAS(&w->halves[1], (unsigned short)b, (unsigned short)77);
  *o++ = w->halves[1];
}

__global__ void atomics(u64* out, Word* words) {
  __shared__ Word shared[64];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  everyType(out + i * 128, &words[i], edges[i % 16], edges[i / 16]);
  everyType(out + i * 128 + 64, &shared[threadIdx.x], edges[i % 16], edges[i / 16]);
}
