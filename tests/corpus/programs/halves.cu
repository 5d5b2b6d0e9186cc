// flags: -arch=sm_90
// Floats of 16 and 8 bits, on awkward values, and what else needs Hopper.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

#include "checksums.cuh"

#ifndef COUNT
#define COUNT 2048
#endif
constexpr int kMostResults = 64;

// Zeros, subnormals, ones, the largest numbers, infinities and NaNs, of both formats.
__constant__ uint16_t kEdges[16] = {0,      1,      0x007F, 0x0080, 0x03FF, 0x0400, 0x3800, 0x3C00,
                                    0x3F80, 0x7BFF, 0x7C00, 0x7D01, 0x7F7F, 0x7F80, 0x7F81, 0x7FFF};

// Each thread has inputs of its own, and a column of results.
struct Trial {
  __device__ Trial(uint64_t* results) : i(blockIdx.x * blockDim.x + threadIdx.x), next(results + i) {}

  // The first threads get each pair of edges.
  template <class T>
  __device__ T input(int which) const {
    const uint32_t random = scrambled(8 * i + which), edge = which < 2 ? i >> 5 * which : random;
    const uint16_t bits = i < 1024 ? kEdges[edge & 15] | (edge & 16) << 11 : random;
    return reinterpret_cast<const T&>(bits);
  }
  template <class... T>
  __device__ void keep(T... values) {
    (keep_one(values), ...);
  }
  template <class T>
  __device__ void keep_one(T value) {
    uint64_t bits = 0;
    for (int at = 0; at < sizeof value; ++at)
      bits |= uint64_t(reinterpret_cast<uint8_t*>(&value)[at]) << 8 * at;
    *next = bits;
    next += COUNT;
  }

  uint32_t i;
  uint64_t* next;
};

void try_kernel(void (*kernel)(uint64_t*), const char* end = "\n") {
  uint64_t* results = zeros<uint64_t>(kMostResults * COUNT);
  kernel<<<COUNT / 128, 128>>>(results);
  print_checksum(results, kMostResults * COUNT, end);
}

template <class T, class Pair>
__global__ void calculate(uint64_t* results) {
  Trial t(results);
  const T a = t.input<T>(0), b = t.input<T>(1), c = t.input<T>(2);
  const Pair p(a, c), q(b, a), r(c, b);
  t.keep(__hadd_rn(a, b), __hsub_rn(a, b), __hmul_rn(a, b), __hfma(a, b, c), __hfma(a, b, -__hmul_rn(a, b)));
  t.keep(-a, __habs(a), __hmin(a, b), __hmax(a, b), __hmin_nan(a, b), __hmax_nan(a, b));
  t.keep(__hadd_sat(a, b), __hsub_sat(a, b), __hmul_sat(a, b), __hfma_sat(a, b, c), __hfma_relu(a, b, c));
  t.keep(__hadd2_rn(p, q), __hsub2_rn(p, q), __hmul2_rn(p, q), __hfma2(p, q, r), __hneg2(p), __habs2(p));
  t.keep(__hmin2(p, q), __hmax2_nan(p, q), __hfma2_sat(p, q, r), __hfma2_relu(p, q, r), __hcmadd(p, q, r));
  t.keep(a < b, a == b, a != b, __hgeu(a, b), __hisnan(a), __hisinf(a), __hle2(p, q), __hneu2(p, q));
  t.keep(__hgt2_mask(p, q), __hbge2(p, q), __hisnan2(p), __lowhigh2highlow(p));
  t.keep(__shfl_xor_sync(~0U, a, 3), __shfl_down_sync(~0U, p, 1), hceil(a), hfloor(a), hrint(a), h2trunc(p));
}
// right: 53ed2158 d9fd8655
CASE(arithmetic) {
  try_kernel(calculate<half, half2>, " ");
  try_kernel(calculate<nv_bfloat16, nv_bfloat162>);
}

#define EACH_ROUNDING(name, x) name##_rn(x), name##_rz(x), name##_rd(x), name##_ru(x)
#define CONVERSIONS(T, name)                                                                             \
  Trial t(results);                                                                                      \
  const T a = t.input<T>(0);                                                                             \
  const uint32_t random = scrambled(t.i), tie = (random & 3) << (random & 4 ? 11 : 14);                  \
  const float exact = __uint_as_float(__float_as_uint(float(a)) ^ tie);                                  \
  const float f = t.i % 3 ? exact : __uint_as_float(__float_as_uint(exact) + (random >> 8) % 3 - 1);     \
  const long long whole = (int64_t(int(random & 0xFFF00000)) << 32 >> t.i % 64) + (random >> 4) % 3 - 1; \
  t.keep(float(a), EACH_ROUNDING(__float2##name, f), __double2##name(f*(1 + 0x1p-40)));                  \
  t.keep(EACH_ROUNDING(__##name##2int, a), EACH_ROUNDING(__##name##2ushort, a), __##name##2char_rz(a));  \
  t.keep(EACH_ROUNDING(__##name##2ll, a), __##name##2ull_rn(a), __##name##2uint_ru(a));                  \
  t.keep(__##name##2short_rd(a), __##name##2uchar_rz(a), EACH_ROUNDING(__int2##name, int(whole)));       \
  t.keep(EACH_ROUNDING(__ll2##name, whole), EACH_ROUNDING(__ull2##name, whole));                         \
  t.keep(__short2##name##_rd(short(whole)), __ushort2##name##_rn(whole), __uint2##name##_ru(whole));     \
  t.keep(__floats2##name##2_rn(f, exact))
__global__ void convert_halves(uint64_t* results) {
  CONVERSIONS(half, half);
  const __nv_fp8_e4m3 narrow(f);
  const __nv_fp8_e5m2 wide(f);
  t.keep(narrow, wide, half(narrow), half(wide), __nv_fp8x2_e4m3(half2(a, -a)), nv_bfloat16(a));
}
__global__ void convert_bfloats(uint64_t* results) {
  CONVERSIONS(nv_bfloat16, bfloat16);
  t.keep(nvcuda::wmma::__float_to_tf32(f), nvcuda::wmma::__float_to_tf32(exact + exact * 0x1p-11F), half(a));
}
// right: 1d520927 0ded6f9e
CASE(conversions) {
  try_kernel(convert_halves, " ");
  try_kernel(convert_bfloats);
}

template <class T, class Pair>
__global__ void use_functions(uint64_t* results) {
  Trial t(results);
  const uint16_t bits = t.i * (65536 / COUNT);
  const T a = reinterpret_cast<const T&>(bits), b = t.input<T>(1);
  t.keep(a / b, hsqrt(a), hrsqrt(a), hrcp(a), hexp(a), hexp2(a), hexp10(a), hlog(a), hlog2(a), hlog10(a));
  t.keep(hsin(a), hcos(a), htanh(a), h2exp(Pair(a, a)), h2sqrt(Pair(a, a)), h2log(Pair(a, a)));
}
// right: 44216759 af04022d
CASE(functions) {
  try_kernel(use_functions<half, half2>, " ");
  try_kernel(use_functions<nv_bfloat16, nv_bfloat162>);
}

template <class T, class Pair>
__global__ void add_atomically(uint64_t* results) {
  __shared__ T own[128];
  Trial t(results);
  const T a = t.input<T>(0), b = t.input<T>(1);
  Pair* pair = reinterpret_cast<Pair*>(t.next + 8 * COUNT);
  T* single = reinterpret_cast<T*>(t.next + 9 * COUNT);
  *pair = Pair(a, b);
  own[threadIdx.x] = single[1] = a;
  t.keep(atomicAdd(pair, Pair(b, b)), atomicAdd(single + 1, b), atomicAdd(own + threadIdx.x, b));
  t.keep(own[threadIdx.x]);
#if __CUDA_ARCH__ >= 900
  t.keep(atomicAdd(reinterpret_cast<float2*>(t.next + 9 * COUNT), {a, b}));
#endif
}
// right: 731d4ecf 2d49575a
CASE(atomics) {
  try_kernel(add_atomically<half, half2>, " ");
  try_kernel(add_atomically<nv_bfloat16, nv_bfloat162>);
}

__global__ void use_packed_integers(uint64_t* results) {
  Trial t(results);
  const unsigned a = scrambled(t.i), b = scrambled(a), c = scrambled(b);
  t.keep(__vabsdiffu4(a, b), __vsadu4(a, b), __vsadu2(a, b), __vadd2(a, b), __vmaxs2(a, b), __vminu2(a, b));
  t.keep(__vimax3_s16x2_relu(a, b, c), __viaddmin_s32_relu(a, b, c), __vavgs4(a, b), __vcmpltu2(a, b));
}
// right: d5fe2739
CASE(packed_integers) { try_kernel(use_packed_integers); }

// Hopper copies in bulk, and has an instruction that stores matrices.
__global__ void use_hopper(const uint4* in, uint4* out) {
#if __CUDA_ARCH__ >= 900
  __shared__ uint4 tile[32], turned[32];
  __shared__ uint64_t barrier;
  const unsigned at = __cvta_generic_to_shared(&barrier);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at));
  __syncwarp();
  asm volatile(
      "{ .reg .pred p; elect.sync _|p, -1;\n"
      "@p mbarrier.arrive.expect_tx.shared.b64 _, [%0], 512;\n"
      "@p cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], 512, [%0];\n"
      "again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::"r"(at),
      "r"(unsigned(__cvta_generic_to_shared(tile))), "l"(in)
      : "memory");
  const uint4 own = tile[31 - threadIdx.x];
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(
                   unsigned(__cvta_generic_to_shared(turned + threadIdx.x))),
               "r"(own.x), "r"(own.y), "r"(own.z), "r"(own.w)
               : "memory");
  __syncwarp();
  out[threadIdx.x] = turned[threadIdx.x];
#endif
}
// right: 364a0ce5
CASE(bulk_copy) {
  uint4* out = zeros<uint4>(32);
  use_hopper<<<1, 32>>>((uint4*)table_of<unsigned>(128, scrambled), out);
  print_checksum(out, 32);
}

__global__ void total_up(const half* values, half* total) { atomicAdd(total, __ldg(values + threadIdx.x)); }
// right: 50
CASE(atomic_total) {
  half* total = zeros<half>(2);
  total_up<<<2, 64>>>(small_numbers<half>(64), total);
  printf("%g\n", float(fetched(total)));
}

__global__ void total_plainly(half* total) { *total += half(1); }  // <-
// race
CASE(plain_total) {
  total_plainly<<<1, 64>>>(zeros<half>(1));
  cudaDeviceSynchronize();
}

__global__ void square_pairs(half* values) {
  half2& pair = reinterpret_cast<half2*>(values)[threadIdx.x];
  pair = pair * pair;  // <-
}
// memory
CASE(misaligned_pair) {
  square_pairs<<<1, 4>>>(zeros<half>(16) + 1);
  cudaDeviceSynchronize();
}

// right: 9
CASE(half_of_a_pair) {
  half* values = on_device<half>(2);
  const half three = 3;
  cudaMemcpy(values, &three, sizeof three, cudaMemcpyDefault);
  square_pairs<<<1, 1>>>(values);
  printf("%g\n", float(fetched(values)));
}

__global__ void sum_row(const half* values, half* total) {
  half sum;  // <-
  for (int i = 0; i < 8; ++i) sum += values[i];
  *total = sum;  // <-
}
// uninitialised
CASE(sum_with_no_start) {
  half* total = on_device<half>(1);
  sum_row<<<1, 1>>>(zeros<half>(8), total);
  fetched(total);
}
