// Launches with many blocks or large parameters, and loops that repeat a launch.
#include <initializer_list>

#include "cases.cuh"

__global__ void copy(const int* from, int* to) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = from[i];
}
__global__ void add_up(const int* from, int* sum) {
  atomicAdd(sum, from[blockIdx.x * blockDim.x + threadIdx.x]);
}

// right: 0 9
CASE(repeat_after_an_input_has_changed) {
  int *a = zeros<int>(4096), *b = on_device<int>(4096), nine = 9;
  for (int i = 0; i < 6; ++i) copy<<<16, 256>>>(a, b);
  const int before = fetched(b + 3000);
  cudaMemcpy(a + 3000, &nine, sizeof nine, cudaMemcpyHostToDevice);
  copy<<<16, 256>>>(a, b);
  printf("%d %d\n", before, fetched(b + 3000));
}

// right: 5 5
CASE(repeat_after_the_host_has_written) {
  int *a = managed<int>(256), *b = managed<int>(256);
  std::memset(a, 0, 256 * sizeof(int));
  for (int i = 0; i < 12; ++i) {
    a[7] = i < 6 ? 0 : 5;
    copy<<<1, 256>>>(a, b);
    cudaDeviceSynchronize();
  }
  printf("%d %d\n", a[7], b[7]);
}

// right: 522240 1044480
CASE(repeat_with_a_cleared_sum) {
  int *a = on_device<int>(4096), *sum = on_device<int>(1);
  count_up<<<16, 256>>>(a, 0);
  for (int i = 0; i < 6; ++i) {
    cudaMemset(sum, 0, sizeof(int));
    add_up<<<16, 256>>>(a, sum);
  }
  const int once = fetched(sum);
  add_up<<<16, 256>>>(a, sum);
  printf("%d %d\n", once, fetched(sum));
}

// right: 3072
CASE(repeat_in_place) {
  int* v = on_device<int>(256);
  count_up<<<1, 256>>>(v, 0);
  for (int i = 0; i < 10; ++i) twice<<<1, 256>>>(v);
  printf("%d\n", fetched(v + 3));
}

// race
CASE(repeat_in_another_stream) {
  int *a = zeros<int>(256), *b = zeros<int>(256);
  cudaStream_t one = new_stream(), other = new_stream();
  for (cudaStream_t stream : {one, one, one, one, one, other}) copy<<<1, 256, 0, stream>>>(a, b);  // <-
  cudaDeviceSynchronize();
}

// memory
CASE(repeat_after_a_free) {
  int *a = zeros<int>(256), *b = zeros<int>(256);
  for (int i = 0; i < 6; ++i) {
    if (i == 5) cudaFree(a);
    copy<<<1, 256>>>(a, b);
  }
  cudaDeviceSynchronize();
}

// uninitialised
CASE(repeat_after_garbage_has_come) {
  int *a = zeros<int>(2048), *b = zeros<int>(2048);
  for (int i = 0; i < 6; ++i) {
    if (i == 5) cudaMemcpy(a, on_device<int>(2048), 2048 * sizeof(int), cudaMemcpyDeviceToDevice);
    copy<<<8, 256>>>(a, b);
  }
  fetched(b);
}

__global__ void one_pair(int* v) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  v[i == 4000001 ? 123 : i] = i;  // <-
}
// race
CASE(one_pair_among_millions) {
  one_pair<<<1 << 14, 256>>>(on_device<int>(1 << 22));
  cudaDeviceSynchronize();
}

__device__ unsigned tickets;
template <bool kAllFence>
__device__ bool is_the_last_block() {
  __shared__ bool is_last;
  if (kAllFence || threadIdx.x == 0) __threadfence();
  if (threadIdx.x == 0) is_last = atomicInc(&tickets, gridDim.x - 1) == gridDim.x - 1;
  __syncthreads();
  return is_last;
}
__global__ void last_block_adds(int* parts, int* sum) {
  if (threadIdx.x == 0) parts[blockIdx.x] = blockIdx.x;
  if (is_the_last_block<true>()) atomicAdd(sum, parts[threadIdx.x]);
}
// right: 32640
CASE(last_block_with_a_fence_in_every_thread) {
  int* sum = zeros<int>(1);
  last_block_adds<<<256, 256>>>(on_device<int>(256), sum);
  printf("%d\n", fetched(sum));
}

__global__ void last_block_trusts_its_cache(int* parts, int* sum) {
  if (threadIdx.x == 0) parts[blockIdx.x] = blockIdx.x;                // <-
  if (is_the_last_block<false>()) atomicAdd(sum, parts[threadIdx.x]);  // <-
}
// race
CASE(last_block_with_a_fence_in_one_thread) {
  last_block_trusts_its_cache<<<256, 256>>>(on_device<int>(256), zeros<int>(1));
  cudaDeviceSynchronize();
}

struct Table {
  int entries[8000];
};
__global__ void look_up(const __grid_constant__ Table table, int* found) {
  found[threadIdx.x] = table.entries[7968 + threadIdx.x];
}
// right: 7999
CASE(parameters_of_nearly_32_kib) {
  Table table;
  for (int i = 0; i < 8000; ++i) table.entries[i] = i;
  int* found = on_device<int>(32);
  look_up<<<1, 32>>>(table, found);
  printf("%d\n", fetched(found + 31));
}
