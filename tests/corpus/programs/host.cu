// The host's own accesses to memory that the device uses too.
#include <sys/socket.h>

#include <csignal>

#include "cases.cuh"

// race
CASE(managed_result_with_no_wait) {
  int* v = managed<int>(32);
  count_up<<<1, 32>>>(v, 0);  // <-
  printf("%d\n", v[5]);       // <-
}

// right: 5
CASE(managed_result_after_a_wait) {
  int* v = managed<int>(32);
  count_up<<<1, 32>>>(v, 0);
  cudaDeviceSynchronize();
  printf("%d\n", v[5]);
}

// race
CASE(pinned_source_reused_too_soon) {
  int *v = on_device<int>(32), *given = pinned<int>(32);
  cudaMemcpyAsync(v, given, 128, cudaMemcpyHostToDevice);  // <-
  given[7] = 1;                                            // <-
  cudaDeviceSynchronize();
}

// right: 0
CASE(pinned_source_read_meanwhile) {
  int *v = on_device<int>(32), *given = pinned<int>(32);
  cudaMemcpyAsync(v, given, 128, cudaMemcpyHostToDevice);
  printf("%d\n", given[7]);
  cudaDeviceSynchronize();
}

void sum_after_one_stream(int count) {
  int *v = on_device<int>(64), *results = pinned<int>(64), sum = 0;
  const cudaStream_t streams[] = {new_stream(), new_stream()};
  for (int half = 0; half < 2; ++half) {
    count_up<<<1, 32, 0, streams[half]>>>(v + 32 * half, 0);
    cudaMemcpyAsync(results + 32 * half, v + 32 * half, 128, cudaMemcpyDeviceToHost, streams[half]);  // <-
  }
  cudaStreamSynchronize(streams[0]);
  for (int i = 0; i < count; ++i) sum += results[i];  // <-
  printf("%d\n", sum);
  cudaDeviceSynchronize();
}
// race
CASE(half_that_was_not_waited_for) { sum_after_one_stream(64); }

// right: 496
CASE(half_that_was_waited_for) { sum_after_one_stream(32); }

// race
CASE(saved_before_it_has_arrived) {
  int *v = zeros<int>(4096), *results = pinned<int>(4096);
  cudaMemcpyAsync(results, v, 16384, cudaMemcpyDeviceToHost);  // <-
  fwrite(results, 4, 4096, tmpfile());                         // <-
  cudaDeviceSynchronize();
}

// right: 3000 8 8 3000
CASE(file_read_into_the_idle_half) {
  int *v = on_device<int>(3000), *halves = pinned<int>(6000);
  FILE* file = tmpfile();
  printf("%zu ", fwrite(halves, 4, 3000, file));
  rewind(file);
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  printf("%zd ", send(ends[0], halves, 8, 0));
  cudaMemcpyAsync(v, halves + 3000, 12000, cudaMemcpyHostToDevice);
  printf("%zd ", recv(ends[1], halves + 2998, 8, 0));
  cudaMemcpyAsync(v, halves + 3000, 12000, cudaMemcpyHostToDevice);
  printf("%zu\n", fread(halves, 4, 3000, file));
  cudaDeviceSynchronize();
}

// race
CASE(query_that_is_not_repeated) {
  int* v = managed<int>(32);
  count_up<<<1, 32>>>(v, 0);  // <-
  cudaStreamQuery(nullptr);
  printf("%d\n", v[5]);  // <-
}

// right: 5
CASE(query_until_it_is_ready) {
  int* v = managed<int>(32);
  const cudaEvent_t done = new_event();
  count_up<<<1, 32>>>(v, 0);
  cudaEventRecord(done);
  while (cudaEventQuery(done) == cudaErrorNotReady) continue;
  printf("%d\n", v[5]);
}

// race
CASE(registered_result_with_no_wait) {
  int *v = zeros<int>(2048), *results = static_cast<int*>(aligned_alloc(4096, 8192));
  cudaHostRegister(results, 8192, cudaHostRegisterDefault);
  cudaMemcpyAsync(results, v, 8192, cudaMemcpyDeviceToHost);  // <-
  printf("%d\n", results[1500]);                              // <-
  cudaDeviceSynchronize();
}

// right: 14 7
CASE(kernel_on_registered_memory) {
  int *v = new int[3000], *mapped = nullptr;
  for (int i = 0; i < 3000; ++i) v[i] = 7;
  cudaHostRegister(v, 12000, cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&mapped, v, 0);
  twice<<<10, 200>>>(mapped);
  cudaDeviceSynchronize();
  cudaHostUnregister(v);
  printf("%d %d\n", v[1999], v[2000]);
  delete[] v;
}

__managed__ int total = 10;
__global__ void add_to_total() { atomicAdd(&total, 1); }  // <-
// race
CASE(managed_variable_with_no_wait) {
  add_to_total<<<1, 32>>>();
  printf("%d\n", total);  // <-
}

// right: 47
CASE(managed_variable_after_a_wait) {
  total += 5;
  add_to_total<<<1, 32>>>();
  cudaDeviceSynchronize();
  printf("%d\n", total);
}

struct Link {
  int value;
  Link* next;
};
__global__ void sum_links(const Link* link, int* sum) {
  for (*sum = 0; link != nullptr; link = link->next) *sum += link->value;
}
// right: 4950
CASE(list_in_managed_memory) {
  Link* first = nullptr;
  for (int i = 0; i < 100; ++i) first = &(*managed<Link>(1) = {i, first});
  int* sum = managed<int>(1);
  sum_links<<<1, 1>>>(first, sum);
  cudaDeviceSynchronize();
  printf("%d\n", *sum);
}

__global__ void post(int* letter, volatile int* flag) {
  *letter = 77;
  __threadfence_system();
  *flag = 1;
}
// right: 77
CASE(host_that_polls_a_flag) {
  volatile int *letter = pinned<int>(1), *flag = pinned<int>(1);
  post<<<1, 1>>>(const_cast<int*>(letter), flag);
  while (*flag == 0) continue;
  printf("%d\n", *letter);
}

// right: 9
CASE(own_handler_of_faults) {
  int* v = pinned<int>(64);
  v[40] = 9;
  std::signal(SIGSEGV, [](int) { _Exit(9); });
  count_up<<<1, 32>>>(v, 0);
  printf("%d\n", v[40]);
  cudaDeviceSynchronize();
}

// memory
CASE(host_follows_a_device_pointer) {
  int* v = zeros<int>(32);
  printf("%d\n", v[3]);  // <-
}

// memory
CASE(managed_memory_after_free) {
  int* v = managed<int>(32);
  v[0] = 1;
  cudaFree(v);
  printf("%d\n", v[0]);  // <-
}

__global__ void peek(const int* v, int index, int* found) { *found = v[index]; }  // <-
// memory
CASE(before_a_pinned_buffer) {
  peek<<<1, 1>>>(pinned<int>(8), -1, zeros<int>(1));
  cudaDeviceSynchronize();
}
