// Memory that nobody wrote, and padding, which nobody need write.
#include <vector>

#include "cases.cuh"

// uninitialised
CASE(grid_that_is_too_small) {
  int *v = on_device<int>(100), all[100];
  count_up<<<100 / 32, 32>>>(v, 0);
  cudaMemcpy(all, v, sizeof all, cudaMemcpyDeviceToHost);  // <-
}

// right: 31
CASE(fetching_only_what_was_written) {
  int *v = on_device<int>(100), all[96];
  count_up<<<3, 32>>>(v, 0);
  cudaMemcpy(all, v, sizeof all, cudaMemcpyDeviceToHost);
  printf("%d\n", all[95]);
}

__global__ void tally(int* bins) { atomicAdd(&bins[threadIdx.x % 4], 1); }  // <-
// uninitialised
CASE(histogram_without_a_memset) {
  int* bins = on_device<int>(4);
  tally<<<1, 64>>>(bins);
  printf("%d\n", fetched(bins));
}

// right: 16
CASE(histogram_with_its_memset) {
  int* bins = zeros<int>(4);
  tally<<<1, 64>>>(bins);
  printf("%d\n", fetched(bins));
}

__global__ void keep_positive(const int* from, int* to) {
  if (from[threadIdx.x] > 0) to[threadIdx.x] = 1;  // <-
}
// uninitialised
CASE(input_copied_in_elements) {
  int *from = on_device<int>(32), given[32] = {};
  cudaMemcpy(from, given, 32, cudaMemcpyHostToDevice);
  keep_positive<<<1, 32>>>(from, zeros<int>(32));
  cudaDeviceSynchronize();
}

__global__ void gather(const int* indices, int* v) {
  v[threadIdx.x + 32] = v[indices[threadIdx.x] & 31];  // <-
}
// uninitialised
CASE(unwritten_index) {
  gather<<<1, 32>>>(on_device<int>(32), zeros<int>(64));
  cudaDeviceSynchronize();
}

__global__ void sum_from_nothing(const int* from, int* to) {
  int sum;  // <-
  for (int i = 0; i < 4; ++i) sum += from[i];
  *to = sum;
}
// uninitialised
CASE(sum_that_starts_from_nothing) {
  int* to = zeros<int>(1);
  sum_from_nothing<<<1, 1>>>(zeros<int>(4), to);
  printf("%d\n", fetched(to));
}

__global__ void sum_with_a_halo(int* to) {
  __shared__ int tile[34];
  tile[threadIdx.x + 1] = 1;
  __syncthreads();
  to[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x + 2];  // <-
}
// uninitialised
CASE(halo_that_is_not_loaded) {
  int* to = zeros<int>(32);
  sum_with_a_halo<<<1, 32>>>(to);
  printf("%d\n", fetched(to));
}

// right: 2
CASE(unwritten_rim_that_is_never_used) {
  int* to = zeros<int>(32);
  sum_with_a_halo<<<1, 32>>>(to);
  printf("%d\n", fetched(to + 1));
}

// uninitialised
CASE(through_a_copy_and_a_second_launch) {
  int *first = on_device<int>(32), *second = zeros<int>(32), all[32];
  cudaMemcpy(second, first, sizeof all, cudaMemcpyDeviceToDevice);
  twice<<<1, 32>>>(second);
  cudaMemcpy(all, second, sizeof all, cudaMemcpyDeviceToHost);  // <-
}

struct Record {
  char tag;
  double weight;
  short rank;
};
__global__ void set_members(Record* records, bool sets_rank) {
  records[threadIdx.x].tag = 'a';
  records[threadIdx.x].weight = 1.5;
  if (sets_rank) records[threadIdx.x].rank = 3;
}
// uninitialised
CASE(member_that_is_left_out) {
  Record *records = on_device<Record>(8), all[8];
  set_members<<<1, 8>>>(records, false);
  cudaMemcpy(all, records, sizeof all, cudaMemcpyDeviceToHost);  // <-
}

// right: a 1.5 3
CASE(padding_between_members) {
  Record *records = on_device<Record>(8), *copy = on_device<Record>(8), all[8];
  set_members<<<1, 8>>>(records, true);
  cudaMemcpy(copy, records, sizeof all, cudaMemcpyDeviceToDevice);
  cudaMemcpy(all, copy, sizeof all, cudaMemcpyDeviceToHost);
  printf("%c %g %d\n", all[7].tag, all[7].weight, all[7].rank);
}

__global__ void set_whole(void* records) {
  Record made;
  made.tag = 'b';
  made.weight = 2;
  made.rank = 4;
  static_cast<Record*>(records)[threadIdx.x] = made;
}
// right: b
CASE(padding_in_a_buffer_with_no_type) {
  Record* records = on_device<Record>(8);
  set_whole<<<1, 8>>>(records);
  printf("%c\n", fetched(records + 2).tag);
}

// right: a 3
CASE(padding_in_managed_memory) {
  Record* records = managed<Record>(500);
  set_members<<<1, 500>>>(records, true);
  cudaDeviceSynchronize();
  const std::vector<Record> all(records, records + 500);
  printf("%c %d\n", all[499].tag, all[0].rank);
}

__global__ void fill_rows(char* rows, size_t pitch) {
  rows[blockIdx.x * pitch + threadIdx.x] = 'a' + blockIdx.x;
}
// right: c c
CASE(padding_between_rows) {
  char *rows = nullptr, packed[3][10];
  size_t pitch = 0;
  cudaMallocPitch(&rows, &pitch, 10, 3);
  fill_rows<<<3, 10>>>(rows, pitch);
  std::vector<char> whole(3 * pitch);
  cudaMemcpy(whole.data(), rows, whole.size(), cudaMemcpyDeviceToHost);
  cudaMemcpy2D(packed, 10, rows, pitch, 10, 3, cudaMemcpyDeviceToHost);
  printf("%c %c\n", whole[2 * pitch + 9], packed[2][9]);
}

// uninitialised
CASE(managed_input_that_the_host_forgot) {
  int* v = managed<int>(32);
  twice<<<1, 32>>>(v);
  cudaDeviceSynchronize();
  printf("%d\n", v[3]);  // <-
}

// uninitialised
CASE(managed_result_with_a_gap) {
  int *v = managed<int>(40), sum = 0;
  count_up<<<1, 32>>>(v, 0);
  cudaDeviceSynchronize();
  for (int i = 0; i < 40; ++i) sum += v[i];  // <-
  printf("%d\n", sum);
}

// right: 31 18
CASE(managed_rest_that_the_host_fills) {
  int* v = managed<int>(2000);
  count_up<<<1, 32>>>(v, 0);
  cudaDeviceSynchronize();
  printf("%d ", v[31]);
  for (int i = 32; i < 2000; ++i) v[i] = 9;
  twice<<<10, 200>>>(v);
  cudaDeviceSynchronize();
  printf("%d\n", v[1999]);
}

__global__ void set_low_bit(unsigned* v) { *v |= 1; }
__global__ void test_low_bit(const unsigned* v, int* to) { *to = (*v & 1) != 0 ? 4 : 5; }
// right: 4
CASE(written_bit_among_unwritten_ones) {
  unsigned* v = on_device<unsigned>(1);
  int* to = on_device<int>(1);
  set_low_bit<<<1, 1>>>(v);
  test_low_bit<<<1, 1>>>(v, to);
  printf("%d\n", fetched(to));
}

__device__ int starts_as_zero[4];
// right: 0
CASE(device_variable_starts_as_zero) {
  int all[4];
  cudaMemcpyFromSymbol(all, starts_as_zero, sizeof all);
  printf("%d\n", all[3]);
}
