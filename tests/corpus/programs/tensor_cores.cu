// flags: -arch=sm_80
// Matrix instructions, asynchronous copies and the barriers that go with them.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "checksums.cuh"

namespace cg = cooperative_groups;
using namespace nvcuda::wmma;

#ifndef TILES
#define TILES 4
#endif
constexpr int kSide = 32, kTile = kSide * kSide, kAll = TILES * kTile;

// Each tile has a wider range of sizes than the one before. The fourth has any bits at all.
template <class T>
T* awkward(uint32_t seed) {
  return table_of<T>(kAll, [=](uint32_t i) {
    const uint32_t random = scrambled(i + seed * kAll), kind = i / kTile % 4;
    uint64_t bits = uint64_t(scrambled(random)) << 32 | random;
    if (T(0.5F) == T(0.0F) || (kind == 3 && i % 8 == 0)) return reinterpret_cast<T&>(bits);
    const float size = ldexpf(1, int(bits >> 32 & 255) % (1 + 12 * kind) - 10 * int(kind));
    return T(random % 16 == 0 ? 0.0F : int(random) * 0x1p-31F * size);
  });
}

template <class Fragment, class T>
__device__ void keep_elements(const Fragment& fragment, T* kept) {
  for (int i = 0; i < fragment.num_elements; ++i)
    kept[blockIdx.x * kTile + i * 32 + threadIdx.x] = fragment.x[i];
}

// It also keeps what each lane holds of each matrix.
template <int M, int N, int K, class Input, class T, class Sum, class OfA, class OfB>
__global__ void multiply_tiles(const T* a, const T* b, const Sum* c, Sum* d, T* held, layout_t layout) {
  fragment<matrix_a, M, N, K, Input, OfA> left;
  fragment<matrix_b, M, N, K, Input, OfB> right;
  fragment<accumulator, M, N, K, Sum> sum;
  const int start = blockIdx.x * kTile;
  load_matrix_sync(left, a + start, kSide);
  load_matrix_sync(right, b + start, kSide);
  load_matrix_sync(sum, c + start, kSide, layout);
  keep_elements(left, held);
  keep_elements(right, held + kAll);
  keep_elements(sum, d + kAll);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(d + start, sum, kSide, layout);
}

template <int M, int N, int K, class T, class Sum, class OfA, class OfB, class Input = T>
void try_tiles(layout_t layout, const char* end = " ") {
  char* results = zeros<char>(2 * kAll * (sizeof(Sum) + sizeof(T)));
  multiply_tiles<M, N, K, Input, T, Sum, OfA, OfB><<<TILES, 32>>>(
      awkward<T>(1), awkward<T>(2), awkward<Sum>(3), (Sum*)results, (T*)((Sum*)results + 2 * kAll), layout);
  print_checksum(results, 2 * kAll * (sizeof(Sum) + sizeof(T)), end);
}

template <class T, class Sum>
void try_shapes() {
  try_tiles<16, 16, 16, T, Sum, row_major, col_major>(mem_row_major);
  try_tiles<32, 8, 16, T, Sum, col_major, row_major>(mem_col_major);
  try_tiles<8, 32, 16, T, Sum, row_major, row_major>(mem_row_major, "\n");
}
// right: 801716e3 b6cda668 9465d491
CASE(wmma_of_halves) { try_shapes<half, float>(); }
// right: 45c0b0db 67a910a2 41fdde4b
CASE(wmma_into_halves) { try_shapes<half, half>(); }
// right: 78b73f3a 419bc46a 3420eee3
CASE(wmma_of_bfloats) { try_shapes<nv_bfloat16, float>(); }
// right: 80c98da3 cac6b8ae 4f01dcf5
CASE(wmma_of_bytes) { try_shapes<signed char, int>(); }
// right: 3f1709d7 686ce17b c57b7207
CASE(wmma_of_others) {
  try_tiles<16, 16, 16, unsigned char, int, col_major, col_major>(mem_col_major);
  try_tiles<16, 16, 8, float, float, row_major, row_major, precision::tf32>(mem_row_major);
  try_tiles<8, 8, 4, double, double, row_major, col_major>(mem_row_major, "\n");
}

#define MMA(form, a_list, b_list, c_list)                                      \
  asm("mma.sync.aligned." form " " c_list "," a_list "," b_list "," c_list ";" \
      : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])                 \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
__global__ void multiply_registers(int form, const int* a, const int* b, const int* c, int* d) {
  const int start = blockIdx.x * kTile / 2 + 4 * threadIdx.x;
  a += start;
  b += start;
  int sum[4] = {c[start], c[start + 1], c[start + 2], c[start + 3]};
  if (form == 0) MMA("m16n8k16.row.col.f32.f16.f16.f32", "{%4,%5,%6,%7}", "{%8,%9}", "{%0,%1,%2,%3}");
  if (form == 1) MMA("m16n8k8.row.col.f32.f16.f16.f32", "{%4,%5}", "{%8}", "{%0,%1,%2,%3}");
  if (form == 2) MMA("m16n8k16.row.col.f16.f16.f16.f16", "{%4,%5,%6,%7}", "{%8,%9}", "{%0,%1}");
  if (form == 3) MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "{%4,%5,%6,%7}", "{%8,%9}", "{%0,%1,%2,%3}");
  if (form == 4) MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "{%4,%5,%6,%7}", "{%8,%9}", "{%0,%1,%2,%3}");
  if (form == 5) MMA("m16n8k32.row.col.satfinite.s32.s8.u8.s32", "{%4,%5,%6,%7}", "{%8,%9}", "{%0,%1,%2,%3}");
  if (form == 6) MMA("m8n8k16.row.col.s32.u8.s8.s32", "{%4}", "{%8}", "{%0,%1}");
  for (int i = 0; i < 4; ++i) d[start + i] = sum[i];
}
template <class T, class Sum>
void try_registers(int form, const char* end = " ") {
  int* d = zeros<int>(kAll / 2);
  multiply_registers<<<TILES, 32>>>(form, (int*)awkward<T>(1), (int*)awkward<T>(2), (int*)awkward<Sum>(3), d);
  print_checksum(d, kAll / 2, end);
}
// right: b71e4901 3d13104e f445bc9a 525f3e4e 77d83d38 5bcbad32 c5948ffe
CASE(mma_in_registers) {
  try_registers<half, float>(0);
  try_registers<half, float>(1);
  try_registers<half, half>(2);
  try_registers<nv_bfloat16, float>(3);
  try_registers<float, float>(4);
  try_registers<int, int>(5);
  try_registers<int, int>(6, "\n");
}

__global__ void load_matrices(unsigned* out, int pitch) {
  __shared__ __align__(16) unsigned short tile[32 * 24];
  for (int i = threadIdx.x; i < 32 * 24; i += 32) tile[i] = i;
  __syncwarp();
  const unsigned row = __cvta_generic_to_shared(tile + (threadIdx.x ^ 5) * pitch);
  unsigned* r = out + 8 * threadIdx.x;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(row));  // <-
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2+16];"
               : "=r"(r[4]), "=r"(r[5])
               : "r"(row));
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(r[6]) : "r"(row));
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(r[7]) : "r"(r[1]));
}
// memory
CASE(misaligned_rows) {
  load_matrices<<<1, 32>>>(on_device<unsigned>(256), 18);
  cudaDeviceSynchronize();
}

// right: 752ebcb5
CASE(ldmatrix) {
  unsigned* out = on_device<unsigned>(256);
  load_matrices<<<1, 32>>>(out, 24);
  print_checksum(out, 256);
}

template <bool kClears, bool kWaits>
__global__ void square_tile(const half* a, float* d) {
  __shared__ __align__(32) half tile[256];
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  if (kClears) fill_fragment(sum, 0);
  for (int i = threadIdx.x; i < 256; i += blockDim.x) tile[i] = a[i];
  if (kWaits) __syncthreads();
  load_matrix_sync(left, tile, 16);
  load_matrix_sync(right, tile, 16);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(d + threadIdx.x / 32 * 256, sum, 16, mem_row_major);  // <-
}
// memory
CASE(tile_past_the_end) {
  square_tile<true, true><<<1, 64>>>(small_numbers<half>(256), on_device<float>(500));
  cudaDeviceSynchronize();
}

// uninitialised
CASE(fragment_not_filled) {
  float* d = on_device<float>(512);
  square_tile<false, true><<<1, 64>>>(small_numbers<half>(256), d);
  fetched(d);
}

// race
CASE(tile_with_no_barrier) {
  square_tile<true, false><<<1, 64>>>(small_numbers<half>(256), on_device<float>(512));
  cudaDeviceSynchronize();
}

// right: 6b767263
CASE(tile_of_one_warp) {
  float* d = on_device<float>(256);
  square_tile<true, false><<<1, 32>>>(small_numbers<half>(256), d);
  print_checksum(d, 256);
}

// Sums four rows backwards, with the next row on its way.
template <int kInFlight, bool kWaits>
__global__ void sum_ahead(const int4* rows, int* sums) {
  __shared__ int4 tile[2][64];
  int sum = 0;
  __pipeline_memcpy_async(&tile[0][threadIdx.x], rows + threadIdx.x, 16);
  __pipeline_commit();
  for (int row = 0; row < 4; ++row) {
    if (row < 3)
      __pipeline_memcpy_async(&tile[~row & 1][threadIdx.x], rows + 64 * (row + 1) + threadIdx.x, 16, 4);
    __pipeline_commit();
    __pipeline_wait_prior(kInFlight);
    if (kWaits) __syncthreads();
    sum += tile[row & 1][63 - threadIdx.x].x + tile[row & 1][63 - threadIdx.x].w;
    __syncthreads();
  }
  sums[threadIdx.x] = sum;  // <-
}
template <int kInFlight, bool kWaits>
void try_ahead(int count = 1024) {
  int* sums = on_device<int>(64);
  sum_ahead<kInFlight, kWaits><<<1, 64>>>((int4*)small_numbers<int>(count), sums);
  print_checksum(sums, 64);
}
// uninitialised
CASE(waits_for_too_little) { try_ahead<2, true>(); }
// race
CASE(waits_with_no_barrier) { try_ahead<1, false>(); }
// memory
CASE(copies_past_the_end) { try_ahead<1, true>(1000); }
// right: bf616009
CASE(double_buffer) { try_ahead<1, true>(); }

__global__ void copy_in_three_ways(const int* values, int* sums) {
  __shared__ __align__(16) int tile[3][256];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  auto pipeline = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int round = 0; round < 3; ++round, values += 256) {
    cg::memcpy_async(block, tile[0], values, sizeof tile[0]);
    cg::wait(block);
    sum += tile[0][255 - threadIdx.x];
    cuda::memcpy_async(block, tile[1], values, cuda::aligned_size_t<16>(sizeof tile[1]), barrier);
    barrier.arrive_and_wait();
    sum += 3 * tile[1][200 - threadIdx.x];
    pipeline.producer_acquire();
    cuda::memcpy_async(block, tile[2], values, sizeof tile[2], pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    sum += 5 * tile[2][100 - threadIdx.x];
    pipeline.consumer_release();
  }
  sums[threadIdx.x] = sum;
}
// right: 109b3f44
CASE(copies_of_the_libraries) {
  int* sums = on_device<int>(64);
  copy_in_three_ways<<<1, 64>>>(small_numbers<int>(768), sums);
  print_checksum(sums, 64);
}

template <bool kWaits>
__global__ void pass_along(int* out) {
  __shared__ int tile[64];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  tile[threadIdx.x] = threadIdx.x;  // <-
  auto token = barrier.arrive();
  if (kWaits) barrier.wait(std::move(token));
  out[threadIdx.x] = tile[63 - threadIdx.x];  // <-
  if (kWaits) threadIdx.x < 32 ? barrier.arrive_and_drop() : barrier.arrive_and_wait();
  if (kWaits && threadIdx.x >= 32) barrier.arrive_and_wait();
}
// race
CASE(arrives_and_goes_on) {
  pass_along<false><<<1, 64>>>(on_device<int>(64));
  cudaDeviceSynchronize();
}

// right: 63
CASE(arrives_and_waits) {
  int* out = on_device<int>(64);
  pass_along<true><<<1, 64>>>(out);
  printf("%d\n", fetched(out));
}

__global__ void wait_for_too_many() {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x + 1);
  __syncthreads();
  barrier.arrive_and_wait();  // <-
}
// hang
CASE(barrier_with_the_wrong_count) {
  wait_for_too_many<<<1, 64>>>();
  cudaDeviceSynchronize();
}

__global__ void reverse_much(int* out, int count) {
  extern __shared__ int much[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) much[i] = i;
  __syncthreads();
  out[threadIdx.x] = much[count - 1 - threadIdx.x];
}
// right: 24575
CASE(much_shared_memory) {
  int* out = on_device<int>(64);
  cudaFuncSetAttribute(reverse_much, cudaFuncAttributeMaxDynamicSharedMemorySize, 96 << 10);
  reverse_much<<<1, 64, 96 << 10>>>(out, 24 << 10);
  printf("%d\n", fetched(out));
}
