// flags: -arch=sm_80
// NVIDIA's libraries of templates, in a user's own kernels: CUB, cuRAND and cuda::atomic.
#include <curand_kernel.h>

#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/atomic>

#include "checksums.cuh"

int* random_bytes(int count) {
  return table_of<int>(count, [](uint32_t i) { return scrambled(i) % 256; });
}

__global__ void sort_and_scan(const int* in, int* out, int count) {
  using Load = cub::BlockLoad<int, 96, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, 96, 4>;
  using Scan = cub::BlockScan<int, 96>;
  using Store = cub::BlockStore<int, 96, 4, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Sort::TempStorage sort;
    Scan::TempStorage scan;
    Store::TempStorage store;
  } storage;
  int items[4];
  Load(storage.load).Load(in, items, count, 255);
  __syncthreads();
  Sort(storage.sort).Sort(items, 0, 8);
  __syncthreads();
  Scan(storage.scan).ExclusiveSum(items, items);
  __syncthreads();
  Store(storage.store).Store(out, items, count);
}
// right: 3c6afa27
CASE(block_sort) {
  int* out = on_device<int>(333);
  sort_and_scan<<<1, 96>>>(random_bytes(333), out, 333);
  print_checksum(out, 333);
}

template <cub::BlockReduceAlgorithm kHow, bool kWaits>
__global__ void reduce_twice(const int* in, float* out, int count) {
  using Reduce = cub::BlockReduce<float, 128, kHow>;
  __shared__ typename Reduce::TempStorage storage;
  float value;
  if (threadIdx.x < count) value = in[threadIdx.x];
  const float sum = Reduce(storage).Sum(value, count);  // <-
  if (kWaits) __syncthreads();
  const float squares = Reduce(storage).Sum(float(threadIdx.x * threadIdx.x));  // <-
  if (threadIdx.x == 0) *out = sum + squares;
}
// race
CASE(storage_used_again_at_once) {
  reduce_twice<cub::BLOCK_REDUCE_WARP_REDUCTIONS, false>
      <<<1, 128>>>(random_bytes(100), on_device<float>(1), 100);
  cudaDeviceSynchronize();
}

// right: 701514 701514 701514
CASE(block_reduce) {
  float* out = on_device<float>(3);
  reduce_twice<cub::BLOCK_REDUCE_WARP_REDUCTIONS, true><<<1, 128>>>(random_bytes(77), out, 77);
  reduce_twice<cub::BLOCK_REDUCE_RAKING, true><<<1, 128>>>(random_bytes(77), out + 1, 77);
  reduce_twice<cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, true><<<1, 128>>>(random_bytes(77), out + 2, 77);
  printf("%g %g %g\n", fetched(out), fetched(out + 1), fetched(out + 2));
}

__global__ void use_warps(const int* in, int* out) {
  __shared__ cub::WarpReduce<int>::TempStorage whole[2];
  __shared__ cub::WarpScan<int, 8>::TempStorage parts[8];
  __shared__ cub::WarpReduce<int, 7>::TempStorage odd[2];
  const int value = in[threadIdx.x], lane = threadIdx.x % 32;  // <-
  int sum = cub::WarpReduce<int>(whole[threadIdx.x / 32]).Sum(value), before = 0;
  cub::WarpScan<int, 8>(parts[threadIdx.x / 8]).InclusiveSum(value, before);
  if (lane < 7) sum += cub::WarpReduce<int, 7>(odd[threadIdx.x / 32]).Sum(value);
  out[threadIdx.x] = before + (lane == 0 ? sum : 0);
}
// uninitialised
CASE(sum_of_unwritten) {
  int *in = on_device<int>(64), *out = on_device<int>(64);
  count_up<<<1, 20>>>(in, 0);
  use_warps<<<1, 64>>>(in, out);
  fetched(out);
}

// right: 713a1879
CASE(warp_reduce_and_scan) {
  int* out = on_device<int>(64);
  use_warps<<<1, 64>>>(random_bytes(64), out);
  print_checksum(out, 64);
}

template <cub::BlockHistogramAlgorithm kHow>
__global__ void count_bytes(const int* in, unsigned* out) {
  using Histogram = cub::BlockHistogram<unsigned char, 64, 4, 256, kHow>;
  __shared__ typename Histogram::TempStorage storage;
  __shared__ unsigned counts[256];
  unsigned char items[4];
  cub::LoadDirectStriped<64>(threadIdx.x, in, items);  // <-
  Histogram(storage).Histogram(items, counts);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 64) out[i] = counts[i];
}
// memory
CASE(tile_past_the_end) {
  count_bytes<cub::BLOCK_HISTO_ATOMIC><<<1, 64>>>(random_bytes(250), on_device<unsigned>(256));
  cudaDeviceSynchronize();
}

// right: 013c42cc
CASE(block_histogram) {
  unsigned* out = on_device<unsigned>(512);
  count_bytes<cub::BLOCK_HISTO_ATOMIC><<<1, 64>>>(random_bytes(256), out);
  count_bytes<cub::BLOCK_HISTO_SORT><<<1, 64>>>(random_bytes(256), out + 256);
  print_checksum(out, 512);
}

template <class State>
__global__ void seed(State* states) {
  curand_init(1234, threadIdx.x, 5, states + threadIdx.x);
}
__global__ void seed(curandStateSobol32* states) {
  unsigned directions[32];
  for (int i = 0; i < 32; ++i) directions[i] = (scrambled(i + threadIdx.x) | 1) << (31 - i);
  curand_init(directions, 5, states + threadIdx.x);
}
// The last digits of a normal number come from approximate instructions.
template <class State>
__global__ void draw(State* states, double* out) {
  State state = states[threadIdx.x];  // <-
  out += 5 * threadIdx.x;
  out[0] = curand(&state);
  out[1] = curand_uniform(&state);
  out[2] = curand_uniform_double(&state);
  out[3] = int(64 * curand_normal(&state));
  out[4] = curand_poisson(&state, 4.0);
  states[threadIdx.x] = state;
}
template <class State>
void try_generator(int seeded, const char* end = " ") {
  State* states = on_device<State>(8);
  double* out = on_device<double>(80);
  seed<<<1, seeded>>>(states);
  draw<<<1, 8>>>(states, out);
  draw<<<1, 8>>>(states, out + 40);
  print_checksum(out, 80, end);
}
// uninitialised
CASE(state_with_no_seed) { try_generator<curandState>(4); }

// right: 447efe9d 96030db7 7963be83 a1f72e71
CASE(random_numbers) {
  try_generator<curandState>(8);
  try_generator<curandStatePhilox4_32_10>(8);
  try_generator<curandStateMRG32k3a>(8);
  try_generator<curandStateSobol32>(8, "\n");
}

template <cuda::memory_order kRelease, cuda::memory_order kAcquire>
__global__ void hand_over(int* data, int* flag, int* out) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> is_ready(*flag);
  if (blockIdx.x == 0) {
    *data = 42;  // <-
    is_ready.store(1, kRelease);
  } else {
    while (is_ready.load(kAcquire) == 0) continue;
    *out = *data;  // <-
  }
}
// race
CASE(relaxed_flag) {
  int* v = zeros<int>(3);
  hand_over<cuda::memory_order_relaxed, cuda::memory_order_relaxed><<<2, 1>>>(v, v + 1, v + 2);
  cudaDeviceSynchronize();
}

// right: 42
CASE(release_and_acquire) {
  int* v = zeros<int>(3);
  hand_over<cuda::memory_order_release, cuda::memory_order_acquire><<<2, 1>>>(v, v + 1, v + 2);
  printf("%d\n", fetched(v + 2));
}

struct Tallies {
  cuda::atomic<long long> sum;
  cuda::atomic<float, cuda::thread_scope_device> real;
  cuda::atomic<int, cuda::thread_scope_device> most, lock;
  cuda::atomic<unsigned short, cuda::thread_scope_device> narrow;
  cuda::atomic<unsigned char, cuda::thread_scope_device> bytes[2];
  int guarded;
};
__global__ void use_atomics(Tallies* totals) {
  totals->sum += threadIdx.x;
  totals->real.fetch_add(0.5F, cuda::memory_order_relaxed);
  totals->most.fetch_max(threadIdx.x);
  totals->narrow.fetch_add(3);
  totals->bytes[threadIdx.x % 2].fetch_or(1 << threadIdx.x % 8);
  for (int free = 0; !totals->lock.compare_exchange_weak(free, 1, cuda::memory_order_acquire);) free = 0;
  ++totals->guarded;
  totals->lock.store(0, cuda::memory_order_release);
}
// right: c55ef101
CASE(atomics_of_each_size) {
  Tallies* totals = zeros<Tallies>(1);
  use_atomics<<<2, 40>>>(totals);
  print_checksum(totals, 1);
}

__global__ void scan_part_of_a_tile(const int* from, int* to, int count) {
  using Load = cub::BlockLoad<int, 64, 4>;
  using Scan = cub::BlockScan<int, 64>;
  __shared__ Load::TempStorage loading;
  __shared__ Scan::TempStorage scanning;
  int items[4];
  Load(loading).Load(from, items, count);
  Scan(scanning).ExclusiveSum(items, items);
  for (int i = 0; i < 4 && 4 * threadIdx.x + i < count; ++i) to[4 * threadIdx.x + i] = items[i];
}
// right: 11026
CASE(scan_of_a_partial_tile) {
  int *from = on_device<int>(256), *to = on_device<int>(150), sums[150];
  count_up<<<1, 256>>>(from, 0);
  scan_part_of_a_tile<<<1, 64>>>(from, to, 150);
  cudaMemcpy(sums, to, sizeof sums, cudaMemcpyDeviceToHost);
  printf("%d\n", sums[149]);
}

// uninitialised
CASE(scan_of_unwritten_items) {
  int* to = on_device<int>(150);
  scan_part_of_a_tile<<<1, 64>>>(on_device<int>(256), to, 150);
  fetched(to + 8);
}
