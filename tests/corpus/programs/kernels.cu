// Faults within one launch, and right kernels that look like them.
#include <cassert>

#include "cases.cuh"

__global__ void count_plainly(int* total) { *total += 1; }  // <-
// race
CASE(plain_counter) {
  int* total = zeros<int>(1);
  count_plainly<<<4, 64>>>(total);
  printf("%d\n", fetched(total));
}

__global__ void count_atomically(int* total) { atomicAdd(total, 1); }
// right: 256
CASE(atomic_counter) {
  int* total = zeros<int>(1);
  count_atomically<<<4, 64>>>(total);
  printf("%d\n", fetched(total));
}

template <bool kWaits>
__global__ void reverse(int* v) {
  __shared__ int tile[64];
  tile[threadIdx.x] = v[threadIdx.x];  // <-
  if (kWaits) __syncthreads();
  v[threadIdx.x] = tile[63 - threadIdx.x];  // <-
}
// race
CASE(missing_barrier) {
  int* v = on_device<int>(64);
  count_up<<<1, 64>>>(v, 0);
  reverse<false><<<1, 64>>>(v);
  printf("%d\n", fetched(v));
}

// right: 63
CASE(with_its_barrier) {
  int* v = on_device<int>(64);
  count_up<<<1, 64>>>(v, 0);
  reverse<true><<<1, 64>>>(v);
  printf("%d\n", fetched(v));
}

__global__ void smooth(const int* from, int* to, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 1 < count) to[i] = from[i] + from[i + 1];  // <-
}
// race
CASE(stencil_in_place) {
  int* v = zeros<int>(256);
  smooth<<<4, 64>>>(v, v, 256);
  cudaDeviceSynchronize();
}

// right: 7
CASE(stencil_with_two_buffers) {
  int *from = on_device<int>(256), *to = zeros<int>(256);
  count_up<<<4, 64>>>(from, 0);
  smooth<<<4, 64>>>(from, to, 256);
  printf("%d\n", fetched(to + 3));
}

__global__ void one_pair(int* v) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  v[i == 16'000 ? 3 : i] = i;  // <-
}
// race
CASE(one_pair_among_thousands) {
  one_pair<<<64, 256>>>(zeros<int>(64 * 256));
  cudaDeviceSynchronize();
}

__device__ unsigned tickets;
template <bool kFences>
__global__ void sum_in_last_block(volatile int* parts, int* total) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = blockIdx.x;  // <-
    if (kFences) __threadfence();
    is_last = atomicInc(&tickets, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x) atomicAdd(total, parts[threadIdx.x]);  // <-
}
// race
CASE(last_block_without_a_fence) {
  sum_in_last_block<false><<<8, 32>>>(zeros<int>(8), zeros<int>(1));
  cudaDeviceSynchronize();
}

// right: 28
CASE(last_block_with_its_fence) {
  int* total = zeros<int>(1);
  sum_in_last_block<true><<<8, 32>>>(on_device<int>(8), total);
  printf("%d\n", fetched(total));
}

__global__ void count_under_a_lock(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
}
// right: 256
CASE(spin_lock) {
  int* total = zeros<int>(1);
  count_under_a_lock<<<4, 64>>>(zeros<int>(1), total);
  printf("%d\n", fetched(total));
}

__global__ void meet(int* arrived, int* v) {
  if (threadIdx.x == 0) {
    v[blockIdx.x] = blockIdx.x;
    __threadfence();
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) continue;
    __threadfence();
    v[gridDim.x + blockIdx.x] = v[gridDim.x - 1 - blockIdx.x];
  }
}
// right: 7
CASE(blocks_that_meet) {
  int* v = on_device<int>(16);
  meet<<<8, 32>>>(zeros<int>(1), v);
  printf("%d\n", fetched(v + 8));
}

__global__ void sum_by_shuffles(int* total) {
  int value = threadIdx.x;
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);  // <-
  if (threadIdx.x == 0) *total = value;
}
// sync
CASE(shuffle_from_a_lane_that_does_not_exist) {
  int* total = zeros<int>(1);
  sum_by_shuffles<<<1, 20>>>(total);
  printf("%d\n", fetched(total));
}

// right: 496
CASE(shuffles_of_a_whole_warp) {
  int* total = zeros<int>(1);
  sum_by_shuffles<<<1, 32>>>(total);
  printf("%d\n", fetched(total));
}

__global__ void wait_in_branches(int* v) {
  if (threadIdx.x < 16) {
    v[threadIdx.x] = 1;
    __syncthreads();  // <-
  } else {
    __syncthreads();  // <-
    v[threadIdx.x] = 2;
  }
}
// sync
CASE(barriers_in_two_branches) {
  wait_in_branches<<<1, 64>>>(zeros<int>(64));
  cudaDeviceSynchronize();
}

__global__ void wait_in_half(int* v) {
  if (threadIdx.x < 32) __syncthreads();  // <-
  v[threadIdx.x] = 1;
}
// sync
CASE(barrier_that_half_of_the_block_skips) {
  wait_in_half<<<1, 64>>>(zeros<int>(64));
  cudaDeviceSynchronize();
}

__global__ void sum_with_a_shrinking_barrier(int* v) {
  for (int half = 32; half > 0; half /= 2) {
    if (threadIdx.x < half) {
      v[threadIdx.x] += v[threadIdx.x + half];
      __syncthreads();  // <-
    }
  }
}
// sync
CASE(barrier_within_the_test_of_a_sum) {
  sum_with_a_shrinking_barrier<<<1, 64>>>(zeros<int>(64));
  cudaDeviceSynchronize();
}

__global__ void work_within_a_test(int* v, int count, bool waits_twice) {
  if (waits_twice) __syncthreads();
  if (threadIdx.x < count) {
    v[threadIdx.x] = threadIdx.x;
    __syncthreads();
    v[count + threadIdx.x] = v[count - 1 - threadIdx.x];
  }
}
// right: 39
CASE(barrier_within_a_test_of_bounds) {
  int* v = on_device<int>(80);
  work_within_a_test<<<1, 64>>>(v, 40, false);
  printf("%d\n", fetched(v + 40));
}

__global__ void leave_in_turn(int* v) {
  for (int round = 0;; ++round) {
    if (round % 2 == 1) __syncthreads();
    v[threadIdx.x] = round;
    if (round == threadIdx.x / 32) return;
  }
}
// right: 2
CASE(warps_that_return_in_turn) {
  int* v = on_device<int>(96);
  leave_in_turn<<<1, 96>>>(v);
  printf("%d\n", fetched(v + 95));
}

__global__ void leave_early(int* v, int count) {
  __shared__ int first;
  if (threadIdx.x >= count) return;
  if (threadIdx.x == 0) first = 5;
  __syncthreads();
  v[threadIdx.x] = first;
}
// right: 5
CASE(threads_that_return_before_a_barrier) {
  int* v = on_device<int>(40);
  leave_early<<<1, 64>>>(v, 40);
  printf("%d\n", fetched(v + 39));
}

__global__ void vote_outside_the_mask(unsigned* v) { v[threadIdx.x] = __ballot_sync(0xFFFF, 1); }  // <-
// sync
CASE(lane_outside_its_mask) {
  vote_outside_the_mask<<<1, 32>>>(zeros<unsigned>(32));
  cudaDeviceSynchronize();
}

__global__ void note_active_lanes(unsigned* v) {
  if (threadIdx.x % 2 == 1) v[threadIdx.x] = __activemask();
}
// right: aaaaaaaa
CASE(active_mask_in_a_branch) {
  unsigned* v = zeros<unsigned>(32);
  note_active_lanes<<<1, 32>>>(v);
  printf("%x\n", fetched(v + 1));
}

__global__ void await_nobody(volatile int* flag) {
  while (*flag == 0) continue;  // <-
}
// hang
CASE(flag_that_nobody_sets) {
  await_nobody<<<1, 32>>>(zeros<int>(1));
  cudaDeviceSynchronize();
}

__global__ void keep_the_lock(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) continue;  // <-
}
// hang
CASE(lock_that_is_never_released) { keep_the_lock<<<2, 1>>>(zeros<int>(1)); }

__global__ void fill_up_to(int* v, int last) {
  if (threadIdx.x <= last) v[threadIdx.x] = 1;  // <-
}
// memory
CASE(one_past_the_end) {
  fill_up_to<<<1, 128>>>(on_device<int>(100), 100);
  cudaDeviceSynchronize();
}

__global__ void overrun_a_tile(int* v) {
  __shared__ int tile[4][8];
  tile[threadIdx.x][0] = 1;  // <-
  __syncthreads();
  v[threadIdx.x] = tile[0][0];
}
// memory
CASE(row_past_a_shared_tile) {
  overrun_a_tile<<<1, 5>>>(zeros<int>(5));
  cudaDeviceSynchronize();
}

__global__ void stage_dynamically(int* v) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = threadIdx.x;  // <-
  __syncthreads();
  v[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}
// memory
CASE(dynamic_shared_memory_in_elements) {
  stage_dynamically<<<1, 64, 64>>>(zeros<int>(64));
  cudaDeviceSynchronize();
}

// right: 63
CASE(much_dynamic_shared_memory) {
  int* v = zeros<int>(64);
  cudaFuncSetAttribute(stage_dynamically, cudaFuncAttributeMaxDynamicSharedMemorySize, 60'000);
  stage_dynamically<<<1, 64, 60'000>>>(v);
  printf("%d\n", fetched(v));
}

__global__ void look_up(int* v, int index) {
  const int table[4] = {v[0], v[1], v[2], v[3]};
  v[0] = table[index];  // <-
}
// memory
CASE(past_a_local_array) {
  look_up<<<1, 1>>>(zeros<int>(4), 4);
  cudaDeviceSynchronize();
}

__constant__ int weights[3] = {2, 3, 5};
__global__ void weigh(int* v) { v[threadIdx.x] = weights[threadIdx.x]; }  // <-
// memory
CASE(past_a_constant_array) {
  weigh<<<1, 4>>>(zeros<int>(4));
  cudaDeviceSynchronize();
}

// right: 5 7
CASE(constant_set_by_the_host) {
  int *v = zeros<int>(3), seven = 7;
  cudaMemcpyToSymbol(weights, &seven, sizeof seven, sizeof(int));
  weigh<<<1, 3>>>(v);
  printf("%d %d\n", fetched(v + 2), fetched(v + 1));
}

__global__ void set_one(int* v) { *v = 1; }  // <-
// memory
CASE(kernel_after_free) {
  int* v = zeros<int>(1);
  cudaFree(v);
  set_one<<<1, 1>>>(v);
  cudaDeviceSynchronize();
}

struct List {
  int* items;
};
__global__ void read_list(const List* list, int* v) { *v = list->items[0]; }  // <-
// memory
CASE(host_pointer_within_a_struct) {
  const List list{new int[4]()};
  List* copy = on_device<List>(1);
  cudaMemcpy(copy, &list, sizeof list, cudaMemcpyHostToDevice);
  read_list<<<1, 1>>>(copy, zeros<int>(1));
  cudaDeviceSynchronize();
}

__global__ void set_wide(double* v) { *v = 1; }  // <-
// memory
CASE(misaligned_double) {
  set_wide<<<1, 1>>>(reinterpret_cast<double*>(zeros<int>(4) + 1));
  cudaDeviceSynchronize();
}

__global__ void set_vector(float* v) { *reinterpret_cast<float4*>(v) = make_float4(1, 2, 3, 4); }  // <-
// memory
CASE(misaligned_vector) {
  set_vector<<<1, 1>>>(zeros<float>(8) + 2);
  cudaDeviceSynchronize();
}

// right: 4
CASE(aligned_vector) {
  float* v = zeros<float>(8);
  set_vector<<<1, 1>>>(v + 4);
  printf("%g\n", fetched(v + 7));
}

struct Four {
  float a, b, c, d;
};
__device__ Four make_four() { return {1, 2, 3, 4}; }
__global__ void set_four(float* v) { *reinterpret_cast<Four*>(v) = make_four(); }
// right: 4
CASE(struct_that_needs_no_alignment) {
  float* v = zeros<float>(8);
  set_four<<<1, 1>>>(v + 1);
  printf("%g\n", fetched(v + 4));
}

__global__ void transpose(const int* from, int* to) {
  __shared__ int tile[8][9];
  tile[threadIdx.y][threadIdx.x] = from[threadIdx.y * 8 + threadIdx.x];
  __syncthreads();
  to[threadIdx.y * 8 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
// right: 8
CASE(tile_with_a_spare_column) {
  int *from = on_device<int>(64), *to = on_device<int>(64);
  count_up<<<1, 64>>>(from, 0);
  transpose<<<1, dim3(8, 8)>>>(from, to);
  printf("%d\n", fetched(to + 1));
}

__global__ void keep_largest(float* largest) {
  int* bits = reinterpret_cast<int*>(largest);
  int old = *bits, guess = 0;
  do {
    guess = old;
    old = atomicCAS(bits, guess, __float_as_int(fmaxf(__int_as_float(guess), threadIdx.x)));
  } while (old != guess);
}
// right: 63
CASE(compare_and_swap_loop) {
  float* largest = zeros<float>(1);
  keep_largest<<<2, 64>>>(largest);
  printf("%g\n", fetched(largest));
}

__global__ void count_a_long_way(unsigned* v) {
  unsigned x = 1;
  for (int i = 0; i < 1'000'000; ++i) x = x * 3 + 1;
  *v = x;
}
// right: 1
CASE(long_loop_is_no_hang) {
  unsigned* v = on_device<unsigned>(1);
  count_a_long_way<<<1, 1>>>(v);
  printf("%u\n", fetched(v) % 2);
}

__global__ void insist(int most) { assert(threadIdx.x < most); }  // <-
// api
CASE(assertion_that_nobody_hears_of) { insist<<<1, 4>>>(3); }

// right: cudaErrorAssert cudaErrorAssert cudaSuccess cudaErrorAssert
CASE(assertion_that_is_handled) {
  insist<<<1, 4>>>(3);
  for (const auto ask : {cudaDeviceSynchronize, cudaGetLastError, cudaGetLastError})
    printf("%s ", cudaGetErrorName(ask()));
  void* memory = nullptr;
  printf("%s\n", cudaGetErrorName(cudaMalloc(&memory, 4)));
}

__global__ void say(float x) {
  printf("a%d ", threadIdx.x);
  printf("%s%.1f ", "b", x + threadIdx.x);
}
// right: host a0 a1 b0.5 b1.5 end
CASE(printing_in_order) {
  say<<<1, 2>>>(0.5F);
  printf("host ");
  cudaDeviceSynchronize();
  printf("end\n");
}

template <class Function>
__global__ void apply(int* v, Function function) {
  v[threadIdx.x] = function(threadIdx.x);
}
struct Factorial {
  __device__ int operator()(int n) const { return n < 2 ? 1 : n * (*this)(n - 1); }
};
// right: 120
CASE(recursive_functor) {
  int* v = on_device<int>(6);
  apply<<<1, 6>>>(v, Factorial());
  printf("%d\n", fetched(v + 5));
}
