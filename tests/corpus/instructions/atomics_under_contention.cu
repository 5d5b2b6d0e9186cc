// verdict: right
// launch: --grid 3 --block 64 --args zeros:512
// bytes: exact
// Each word gets one kind of atomic whose order does not matter, and the floating-point sums are exact.

typedef unsigned long long u64;

// 128 bytes, with no padding.
struct Totals {
  int add, sub, low, high, any, odd, same, swapped;
  unsigned unsignedAdd, unsignedHigh, up, down, all;
  float quarters;
  u64 wideAdd, wideHigh, wideAny, wideOdd, wideAll, wideSwapped;
  long long signedLow, signedHigh;
  double eighths;
};
static_assert(sizeof(Totals) == 128, "the buffer holds four of these");

__device__ unsigned long long hash(unsigned long long x) {
  x = (x + 77) * 0x9e3779b97f4a7c15ull;
  x = (x ^ x >> 29) * 0xa5c3b2d1e0f49687ull;
  return x ^ x >> 32;
}

__device__ __forceinline__ void contend(Totals* t, u64 h) {
  atomicAdd(&t->add, (int)h >> 10);
  atomicSub(&t->sub, (int)h >> 10);
  atomicMin(&t->low, (int)h);
  atomicMax(&t->high, (int)h);
  atomicOr(&t->any, 1 << h % 29);
  atomicXor(&t->odd, (int)h);
  atomicExch(&t->same, 9);
  atomicCAS(&t->swapped, 0, -4);
  atomicAdd(&t->unsignedAdd, (unsigned)h);
  atomicMax(&t->unsignedHigh, (unsigned)h);
  atomicInc(&t->up, 10);
  atomicDec(&t->down, 10);
  atomicAnd(&t->all, ~(1u << h % 23));
  atomicAdd(&t->quarters, h % 64 * 0.25f);
  atomicAdd(&t->wideAdd, h);
  atomicMax(&t->wideHigh, h);
  atomicOr(&t->wideAny, 1ull << h % 61);
  atomicXor(&t->wideOdd, h);
  atomicAnd(&t->wideAll, ~(1ull << h % 59));
  atomicCAS(&t->wideSwapped, 0ull, 1ull << 40);
  atomicMin(&t->signedLow, (long long)h);
  atomicMax(&t->signedHigh, (long long)h);
  atomicAdd(&t->eighths, (int)h * 0.125);
}

__global__ void atomics(Totals* out) {
  __shared__ Totals mine;
  if (threadIdx.x == 0) {
    mine = Totals{};
    mine.all = ~0u;
    mine.wideAll = ~0ull;
  }
  __syncthreads();
  u64 h = hash(blockIdx.x * blockDim.x + threadIdx.x);
  contend(&out[0], h);
  contend(&mine, h);
  __syncthreads();
  if (threadIdx.x == 0) out[1 + blockIdx.x] = mine;
}
