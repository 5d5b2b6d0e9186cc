// Calls that no right program makes, and errors that a right one may handle.
#include "cases.cuh"

// api
CASE(block_that_is_too_large) {
  twice<<<1, dim3(64, 32)>>>(zeros<int>(2048));  // <-
  cudaDeviceSynchronize();
}

// api
CASE(grid_of_no_blocks) {
  twice<<<10 / 32, 32>>>(zeros<int>(32));  // <-
}

// api
CASE(too_much_shared_memory) {
  twice<<<1, 32, 50'000>>>(zeros<int>(32));  // <-
}

// right: 1024
CASE(failed_launch_that_is_retried) {
  int *v = zeros<int>(4096), threads = 8192;
  do {
    twice<<<1, threads /= 2>>>(v);
  } while (cudaGetLastError() != cudaSuccess);
  printf("%d\n", threads);
}

// api
CASE(second_free) {
  int* v = on_device<int>(4);
  cudaFree(v);
  cudaFree(v);  // <-
}

template <class T>
struct Owner {
  ~Owner() { cudaFree(memory); }  // <-
  T* memory = on_device<T>(4);
};
// api
CASE(owner_that_is_copied) { const Owner<int> first, second = first; }

// api
CASE(free_within_a_buffer) {
  cudaFree(on_device<int>(4) + 1);  // <-
}

// api
CASE(pinned_memory_given_to_free) {
  cudaFree(pinned<int>(4));  // <-
}

// api
CASE(free_after_a_reset) {
  int* v = on_device<int>(4);
  cudaDeviceReset();
  cudaFree(v);  // <-
}

// api
CASE(destroyed_stream) {
  const cudaStream_t stream = new_stream();
  cudaStreamDestroy(stream);
  cudaMemsetAsync(zeros<int>(4), 0, 16, stream);  // <-
}

__device__ int counter = 3;
// api
CASE(address_in_place_of_a_symbol) {
  int value = 0, *address = &value;
  cudaMemcpyToSymbol(address, &value, 4);  // <-
}

// memory
CASE(copy_past_the_end) {
  int all[64] = {};
  cudaMemcpy(on_device<int>(32), all, sizeof all, cudaMemcpyHostToDevice);  // <-
}

// memory
CASE(host_buffer_in_elements) {
  cudaMemcpy(malloc(1000), zeros<int>(1000), 4000, cudaMemcpyDeviceToHost);  // <-
}

// right: 64
CASE(data_that_looks_like_the_start_of_a_block) {
  size_t *all = new size_t[64], *v = on_device<size_t>(32);
  for (int i = 0; i < 64; ++i) all[i] = 33;
  all[33] = 64;
  cudaMemcpy(v, all + 2, 32 * sizeof(size_t), cudaMemcpyHostToDevice);
  printf("%zu\n", fetched(v + 31));
}

// memory
CASE(copy_the_wrong_way_round) {
  int all[32];
  cudaMemcpy(zeros<int>(32), all, sizeof all, cudaMemcpyDeviceToHost);  // <-
}

// memory
CASE(copy_after_free) {
  int *v = zeros<int>(1), value = 0;
  cudaFree(v);
  cudaMemcpy(&value, v, 4, cudaMemcpyDeviceToHost);  // <-
}

// right: out of memory, cudaErrorMemoryAllocation 0
CASE(allocation_that_fails) {
  void* memory = nullptr;
  printf("%s, ", cudaGetErrorString(cudaMalloc(&memory, size_t{1} << 50)));
  printf("%s ", cudaGetErrorName(cudaGetLastError()));
  printf("%d\n", cudaPeekAtLastError());
}

// right: 0 0 0 101 713 400 1
CASE(edges_of_the_calls) {
  void* memory = nullptr;
  float milliseconds = 0;
  const cudaError_t results[] = {cudaFree(nullptr),
                                 cudaMalloc(&memory, 0),
                                 cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDefault),
                                 cudaSetDevice(99),
                                 cudaHostUnregister(&memory),
                                 cudaEventElapsedTime(&milliseconds, new_event(), new_event())};
  for (const cudaError_t result : results) printf("%d ", result);
  printf("%d\n", cudaHostGetDevicePointer(&memory, &milliseconds, 0));
}

// right: 32 1024 49152 64 65535 1 1 32
CASE(properties_of_every_card) {
  cudaDeviceProp card{};
  int lanes = 0;
  cudaGetDeviceProperties(&card, 0);
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
  printf("%d %d %zu %d %d %d %d %d\n", card.warpSize, card.maxThreadsPerBlock, card.sharedMemPerBlock,
         card.maxThreadsDim[2], card.maxGridSize[1], card.managedMemory, card.unifiedAddressing, lanes);
}

// right: 0 2 1 3
CASE(kinds_of_pointer) {
  int own = 0;
  const char* space = "";
  for (const int* pointer : {&own, on_device<int>(1), pinned<int>(1), managed<int>(1)}) {
    cudaPointerAttributes attributes{};
    cudaPointerGetAttributes(&attributes, pointer);
    printf("%s%d", space, attributes.type);
    space = " ";
  }
  printf("\n");
}

__global__ void __launch_bounds__(128) stage(int* v) {
  __shared__ int tile[128];
  tile[threadIdx.x] = 1;
  __syncthreads();
  v[threadIdx.x] = tile[0];
}
// right: 512 128 1 128
CASE(attributes_and_occupancy) {
  cudaFuncAttributes attributes{};
  int blocks = 0, grid = 0, threads = 0;
  cudaFuncGetAttributes(&attributes, stage);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, stage, 128, 0);
  cudaOccupancyMaxPotentialBlockSize(&grid, &threads, stage);
  printf("%zu %d %d %d\n", attributes.sharedSizeBytes, attributes.maxThreadsPerBlock, blocks >= 8 ? 1 : 0,
         threads);
}

// right: 12
CASE(launches_without_chevrons) {
  int *v = on_device<int>(32), first = 6;
  void* arguments[] = {&v, &first};
  cudaLaunchKernel(count_up, 1, 32, arguments);
  const cudaLaunchConfig_t configuration{1, 32};
  cudaLaunchKernelEx(&configuration, twice, v);
  printf("%d\n", fetched(v));
}

// right: 7 9 1
CASE(boxes_of_bytes) {
  cudaPitchedPtr box{};
  cudaMalloc3D(&box, make_cudaExtent(5, 4, 3));
  cudaMemset3D(box, 7, make_cudaExtent(5, 4, 3));
  cudaMemset2D(box.ptr, box.pitch, 1, 2, 2);
  char part[2][2][2] = {{{9, 9}, {9, 9}}, {{9, 9}, {9, 9}}}, whole[3][4][5];
  cudaMemcpy3DParms in{}, out{};
  in.srcPtr = make_cudaPitchedPtr(part, 2, 2, 2);
  in.dstPtr = out.srcPtr = box;
  in.dstPos = make_cudaPos(3, 2, 1);
  in.extent = make_cudaExtent(2, 2, 2);
  out.dstPtr = make_cudaPitchedPtr(whole, 5, 5, 4);
  out.extent = make_cudaExtent(5, 4, 3);
  in.kind = out.kind = cudaMemcpyDefault;
  cudaMemcpy3D(&in);
  cudaMemcpy3D(&out);
  printf("%d %d %d\n", whole[2][3][2], whole[2][3][4], whole[0][1][1]);
}

// right: 4 6 3
CASE(variable_starts_afresh_after_a_reset) {
  int *address = nullptr, value = 0;
  size_t bytes = 0;
  cudaGetSymbolSize(&bytes, counter);
  cudaGetSymbolAddress(reinterpret_cast<void**>(&address), counter);
  twice<<<1, 1>>>(address);
  printf("%zu %d ", bytes, fetched(address));
  cudaDeviceReset();
  cudaMemcpyFromSymbol(&value, counter, 4);
  printf("%d\n", value);
}

// right: 1 1 0
CASE(flags_and_priorities_of_streams) {
  int least = 0, greatest = 0, priority = 1;
  unsigned flags = 0;
  cudaStream_t stream = nullptr;
  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest - 100);
  cudaStreamGetPriority(stream, &priority);
  cudaStreamGetFlags(stream, &flags);
  printf("%d %u %d\n", priority == greatest ? 1 : 0, flags, least);
}
