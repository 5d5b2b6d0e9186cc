// The order among streams, and what each call waits for.
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "cases.cuh"

// race
CASE(two_streams_with_no_event) {
  int* v = zeros<int>(32);
  count_up<<<1, 32, 0, new_stream()>>>(v, 0);  // <-
  twice<<<1, 32, 0, new_stream()>>>(v);        // <-
  cudaDeviceSynchronize();
}

// right: 10
CASE(two_streams_with_an_event) {
  int* v = on_device<int>(32);
  const cudaStream_t first = new_stream(cudaStreamNonBlocking), second = new_stream(cudaStreamNonBlocking);
  const cudaEvent_t filled = new_event();
  count_up<<<1, 32, 0, first>>>(v, 0);
  cudaEventRecord(filled, first);
  cudaStreamWaitEvent(second, filled);
  twice<<<1, 32, 0, second>>>(v);
  cudaStreamSynchronize(second);
  printf("%d\n", fetched(v + 5));
}

// race
CASE(event_recorded_too_early) {
  int* v = zeros<int>(32);
  const cudaStream_t first = new_stream(), second = new_stream();
  const cudaEvent_t filled = new_event();
  cudaEventRecord(filled, first);
  count_up<<<1, 32, 0, first>>>(v, 0);  // <-
  cudaStreamWaitEvent(second, filled);
  twice<<<1, 32, 0, second>>>(v);  // <-
  cudaDeviceSynchronize();
}

// right: 20
CASE(default_stream_orders_blocking_ones) {
  int* v = on_device<int>(32);
  count_up<<<1, 32, 0, new_stream()>>>(v, 0);
  twice<<<1, 32>>>(v);
  twice<<<1, 32, 0, new_stream()>>>(v);
  printf("%d\n", fetched(v + 5));
}

// race
CASE(default_stream_and_a_non_blocking_one) {
  int* v = zeros<int>(32);
  count_up<<<1, 32>>>(v, 0);                                  // <-
  twice<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(v);  // <-
  cudaDeviceSynchronize();
}

// race
CASE(memset_returns_early) {
  int* v = on_device<int>(32);
  cudaMemset(v, 0, 128);                                      // <-
  twice<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(v);  // <-
  cudaDeviceSynchronize();
}

// race
CASE(pageable_copy_is_only_staged) {
  int *v = on_device<int>(32), given[32] = {};
  cudaMemcpy(v, given, sizeof given, cudaMemcpyHostToDevice);  // <-
  twice<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(v);   // <-
  cudaDeviceSynchronize();
}

// right: 6
CASE(pinned_copy_has_arrived) {
  int *v = on_device<int>(32), *given = pinned<int>(32);
  given[0] = 3;
  cudaMemcpy(v, given, 128, cudaMemcpyHostToDevice);
  given[0] = 4;
  twice<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(v);
  cudaDeviceSynchronize();
  printf("%d\n", fetched(v));
}

// right: 6
CASE(asynchronous_copies_of_pageable_memory) {
  int *v = on_device<int>(32), given[32] = {3};
  const cudaStream_t stream = new_stream(cudaStreamNonBlocking);
  cudaMemcpyAsync(v, given, sizeof given, cudaMemcpyHostToDevice, stream);
  given[0] = 4;
  twice<<<1, 32, 0, stream>>>(v);
  cudaMemcpyAsync(given, v, sizeof given, cudaMemcpyDeviceToHost, stream);
  printf("%d\n", given[0]);
}

void fill_in_chunks(int overlap) {
  int *v = zeros<int>(160), *results = pinned<int>(160);
  for (int chunk = 0; chunk < 4; ++chunk) {
    const cudaStream_t stream = new_stream();
    count_up<<<1, 32 + overlap, 0, stream>>>(v + 32 * chunk, chunk);  // <-
    cudaMemcpyAsync(results + 32 * chunk, v + 32 * chunk, 128, cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();
  printf("%d\n", results[127]);
}
// race
CASE(chunks_that_overlap_by_one) { fill_in_chunks(1); }

// right: 34
CASE(chunks_side_by_side) { fill_in_chunks(0); }

__global__ void fill_alternately(char* v, int first) { v[2 * threadIdx.x + first] = 'a' + first; }
// right: ab
CASE(streams_on_alternate_bytes) {
  char* v = on_device<char>(64);
  for (const int first : {0, 1}) fill_alternately<<<1, 32, 0, new_stream()>>>(v, first);
  printf("%c%c\n", fetched(v + 62), fetched(v + 63));
}

__global__ void add_all(const int* v, int* total) { atomicAdd(total, v[threadIdx.x]); }
// right: 992
CASE(streams_that_share_reads_and_atomics) {
  int *v = on_device<int>(32), *total = zeros<int>(1);
  count_up<<<1, 32>>>(v, 0);
  for (int i = 0; i < 2; ++i) add_all<<<1, 32, 0, new_stream()>>>(v, total);
  printf("%d\n", fetched(total));
}

__constant__ int factor;
__global__ void scale(int* v) { v[threadIdx.x] *= factor; }  // <-
// race
CASE(constant_changed_under_a_kernel) {
  int *v = zeros<int>(32), *two = pinned<int>(1);
  scale<<<1, 32, 0, new_stream()>>>(v);
  cudaMemcpyToSymbolAsync(factor, two, 4, 0, cudaMemcpyHostToDevice, new_stream());  // <-
  cudaDeviceSynchronize();
}

// race
CASE(freed_in_another_stream) {
  int* v = nullptr;
  const cudaStream_t first = new_stream();
  cudaMallocAsync(&v, 128, first);
  count_up<<<1, 32, 0, first>>>(v, 0);  // <-
  cudaFreeAsync(v, new_stream());       // <-
  cudaDeviceSynchronize();
}

// right: 9
CASE(freed_in_its_stream) {
  int *v = nullptr, *result = pinned<int>(1);
  const cudaStream_t stream = new_stream(cudaStreamNonBlocking);
  cudaMallocAsync(&v, 128, stream);
  count_up<<<1, 32, 0, stream>>>(v, 9);
  cudaMemcpyAsync(result, v, 4, cudaMemcpyDeviceToHost, stream);
  cudaFreeAsync(v, stream);
  cudaStreamSynchronize(stream);
  printf("%d\n", *result);
}

// race
CASE(default_streams_of_two_threads) {
  int* v = zeros<int>(32);
  std::thread([v] { count_up<<<1, 32, 0, cudaStreamPerThread>>>(v, 0); }).join();  // <-
  twice<<<1, 32, 0, cudaStreamPerThread>>>(v);                                     // <-
  cudaDeviceSynchronize();
}

// right: 4096
CASE(many_host_threads) {
  std::atomic<int> total = 0;
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&total] {
      int* v = managed<int>(32);
      count_up<<<1, 32, 0, cudaStreamPerThread>>>(v, 1);
      for (int round = 0; round < 10; ++round) twice<<<1, 32, 0, cudaStreamPerThread>>>(v);
      cudaStreamSynchronize(cudaStreamPerThread);
      total += v[0];
      cudaFree(v);
    });
  }
  for (std::thread& thread : threads) thread.join();
  printf("%d\n", total.load());
}

// right: 14
CASE(callback_between_two_kernels) {
  int* v = pinned<int>(32);
  const cudaStream_t stream = new_stream();
  count_up<<<1, 32, 0, stream>>>(v, 4);
  cudaLaunchHostFunc(
      stream, [](void* data) { *static_cast<int*>(data) += 3; }, v);
  twice<<<1, 32, 0, stream>>>(v);
  cudaStreamSynchronize(stream);
  printf("%d\n", v[0]);
}

// right: cudaErrorNotReady 2
CASE(callback_that_waits_for_its_caller) {
  static std::mutex gate;
  int* v = managed<int>(32);
  const cudaStream_t stream = new_stream();
  count_up<<<1, 32, 0, stream>>>(v, 1);
  twice<<<1, 32, 0, stream>>>(
      zeros<int>(32));  // a card loads each kernel at its first launch, and waits for that
  gate.lock();
  cudaStreamAddCallback(
      stream, [](cudaStream_t, cudaError_t, void*) { const std::lock_guard<std::mutex> lock(gate); }, nullptr,
      0);
  twice<<<1, 32, 0, stream>>>(v);
  cudaStreamQuery(stream);
  printf("%s ", cudaGetErrorName(cudaStreamQuery(stream)));
  gate.unlock();
  cudaStreamSynchronize(stream);
  printf("%d\n", v[0]);
}

void allocate_in_a_callback(void* /*data*/) {
  void* memory = nullptr;
  cudaMalloc(&memory, 4);  // <-
}
// api
CASE(call_from_a_callback) {
  cudaLaunchHostFunc(new_stream(), allocate_in_a_callback, nullptr);
  cudaDeviceSynchronize();
}

__global__ void pass_on(volatile int* flag, int* v, bool sends) {
  if (sends) {
    v[0] = 21;
    __threadfence();
    *flag = 1;
  } else {
    while (*flag == 0) continue;
    __threadfence();
    v[1] = 2 * v[0];
  }
}
// right: 42
CASE(kernel_that_waits_for_a_later_one) {
  int *flag = zeros<int>(1), *v = on_device<int>(2);
  const cudaStream_t first = new_stream(), second = new_stream();
  pass_on<<<1, 1, 0, first>>>(flag, v, false);
  pass_on<<<1, 1, 0, second>>>(flag, v, true);
  printf("%d\n", fetched(v + 1));
}

// right: 42
CASE(kernel_that_waits_for_the_host) {
  int *flag = pinned<int>(1), *v = pinned<int>(2);
  pass_on<<<1, 1>>>(flag, v, false);
  v[0] = 21;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  *static_cast<volatile int*>(flag) = 1;
  cudaDeviceSynchronize();
  printf("%d\n", v[1]);
}

// right: 1
CASE(time_between_events) {
  const cudaEvent_t start = new_event(), stop = new_event();
  cudaEventRecord(start);
  twice<<<1, 32>>>(zeros<int>(32));
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds = -1;
  cudaEventElapsedTime(&milliseconds, start, stop);
  printf("%d\n", milliseconds > 0 ? 1 : 0);
}
