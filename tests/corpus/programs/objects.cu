// The heap of malloc and new in kernels, function pointers and virtual calls.
#include <new>

#include "cases.cuh"

__global__ void own_scratch(int* v, int count, int used) {
  int* scratch = static_cast<int*>(malloc(count * sizeof(int)));
  for (int i = 0; i < used; ++i) scratch[i] = threadIdx.x + i;  // <-
  v[threadIdx.x] = scratch[count - 1];
  free(scratch);
}
// memory
CASE(write_past_a_block) { own_scratch<<<1, 64>>>(on_device<int>(64), 4, 5); }

// uninitialised
CASE(block_that_is_partly_written) {
  int* v = on_device<int>(64);
  own_scratch<<<1, 64>>>(v, 4, 3);
  fetched(v);
}

// right: 66
CASE(block_for_each_thread) {
  int* v = on_device<int>(64);
  for (int time = 0; time < 3; ++time) own_scratch<<<1, 64>>>(v, 4, 4);
  printf("%d\n", fetched(v + 63));
}

__global__ void shared_scratch(int* v, bool waits) {
  __shared__ int* scratch;
  if (threadIdx.x == 0) scratch = new int[blockDim.x];
  __syncthreads();
  scratch[threadIdx.x] = threadIdx.x;  // <-
  if (waits) __syncthreads();
  v[threadIdx.x] = scratch[threadIdx.x / 2];  // <-
  __syncthreads();
  if (threadIdx.x == 0) delete[] scratch;
}
// race
CASE(block_that_threads_share_with_no_barrier) { shared_scratch<<<1, 64>>>(on_device<int>(64), false); }

// right: 31
CASE(block_that_threads_share) {
  int* v = on_device<int>(64);
  shared_scratch<<<1, 64>>>(v, true);
  printf("%d\n", fetched(v + 63));
}

__device__ int* kept;
__global__ void keep() { kept = new int(5); }
__global__ void use_kept(int* v) { *v = *kept; }
__global__ void drop(int* other, int shift) {
  delete (other != nullptr ? other : kept + shift);  // <-
}
// memory
CASE(block_that_every_thread_frees) {
  keep<<<1, 1>>>();
  drop<<<1, 2>>>(nullptr, 0);
}

// memory
CASE(use_of_a_freed_block) {
  keep<<<1, 1>>>();
  drop<<<1, 1>>>(nullptr, 0);
  use_kept<<<1, 1>>>(on_device<int>(1));
}

// memory
CASE(free_within_a_block) {
  keep<<<1, 1>>>();
  drop<<<1, 1>>>(nullptr, 1);
}

// memory
CASE(kernel_that_frees_the_hosts_buffer) { drop<<<1, 1>>>(on_device<int>(1), 0); }

// memory
CASE(copy_of_a_block_by_the_host) {
  int *block = nullptr, value = 0;
  keep<<<1, 1>>>();
  cudaMemcpyFromSymbol(&block, kept, sizeof block);
  cudaMemcpy(&value, block, 4, cudaMemcpyDeviceToHost);  // <-
}

// right: 5 5
CASE(block_that_outlives_its_launch_until_a_reset) {
  for (int time = 0; time < 2; ++time) {
    int* v = on_device<int>(1);
    keep<<<1, 1>>>();
    use_kept<<<1, 1>>>(v);
    printf(time == 0 ? "%d " : "%d\n", fetched(v));
    cudaDeviceReset();
  }
}

__global__ void try_sizes(int* v, size_t bytes) {
  for (int time = 0; time < 3; ++time) {
    void* block = malloc(bytes);
    *v += block != nullptr ? 1 : 0;
    free(block);
  }
}
// right: 8388608 0 3
CASE(heap_that_is_full_until_its_limit_is_raised) {
  size_t limit = 0;
  cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize);
  printf("%zu", limit);
  for (int time = 0; time < 2; ++time) {
    int* v = zeros<int>(1);
    try_sizes<<<1, 1>>>(v, 12 << 20);
    printf(" %d", fetched(v));
    cudaDeviceReset();
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20);
  }
  printf("\n");
}

__global__ void copy_bytes(char* out, size_t count) {
  char* text = new char[8];
  memset(text, 'a', count);
  memcpy(text + 1, "bcd", count / 2);
  memcpy(out, text, count);
  delete[] text;
}
// right: abcdaa
CASE(memcpy_and_memset_in_a_kernel) {
  char* out = pinned<char>(8);
  copy_bytes<<<1, 1>>>(out, 6);
  cudaDeviceSynchronize();
  puts(out);
}

struct Figure {
  __host__ __device__ virtual int area() const = 0;
  __host__ __device__ virtual ~Figure() {}
};
struct Quadrate : Figure {
  __host__ __device__ explicit Quadrate(int length) : side(length) {}
  __host__ __device__ int area() const override { return side * side; }
  int side;
};
struct Couple : Figure {
  __device__ Couple(Figure* one, Figure* other) : parts{one, other} {}
  __host__ __device__ ~Couple() override {
    for (Figure* part : parts) delete part;
  }
  __host__ __device__ int area() const override { return parts[0]->area() + parts[1]->area(); }
  Figure* parts[2];
};
__global__ void make_shapes(Figure** shapes) {
  Figure* square = new Quadrate(threadIdx.x);
  shapes[threadIdx.x] =
      threadIdx.x % 2 == 0 ? square : new Couple(square, new Couple(new Quadrate(1), new Quadrate(2)));
}
__global__ void measure(Figure** shapes, int* total) {
  atomicAdd(total, shapes[threadIdx.x]->area());  // <-
}
__global__ void delete_shapes(Figure** shapes) { delete shapes[threadIdx.x]; }
// memory
CASE(object_that_the_host_has_made) {
  Figure** shapes = managed<Figure*>(1);
  shapes[0] = new (managed<Quadrate>(1)) Quadrate(3);
  measure<<<1, 1>>>(shapes, zeros<int>(1));
}

// right: 160
CASE(objects_made_in_one_kernel_and_used_in_another) {
  Figure** shapes = on_device<Figure*>(8);
  int* total = zeros<int>(1);
  make_shapes<<<1, 8>>>(shapes);
  measure<<<1, 8>>>(shapes, total);
  delete_shapes<<<1, 8>>>(shapes);
  printf("%d\n", fetched(total));
}

using Function = int (*)(int);
__host__ __device__ int negated(int n) { return -n; }
__device__ int tripled(int n) { return 3 * n; }
__device__ Function functions[] = {negated, tripled};
__global__ void apply(Function function, int* v) {
  *v = function(7);  // <-
}
// memory
CASE(address_of_a_function_taken_on_the_host) { apply<<<1, 1>>>(negated, on_device<int>(1)); }

// right: -7 21
CASE(function_pointers_from_a_symbol) {
  Function both[2];
  int* v = on_device<int>(2);
  cudaMemcpyFromSymbol(both, functions, sizeof both);
  for (int i = 0; i < 2; ++i) apply<<<1, 1>>>(both[i], v + i);
  printf("%d %d\n", fetched(v), fetched(v + 1));
}

__device__ int depth_of(int n) { return n == 0 ? 0 : depth_of(n - 1) % 1000 + 1; }
__global__ void recurse(int* v, int n) { *v = depth_of(n); }
// right: 400
CASE(deep_recursion_with_a_larger_stack) {
  int* v = on_device<int>(1);
  cudaDeviceSetLimit(cudaLimitStackSize, 32 << 10);
  recurse<<<1, 1>>>(v, 400);
  printf("%d\n", fetched(v));
}
