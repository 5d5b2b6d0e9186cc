// Faults that an optimiser hides, the limits of a card, and the names in reports.
struct Body {
  float3 place;
  int id;
};
__constant__ int table[4];
__device__ int counter;

// race: 1 64 zeros:256 | scratch
__global__ void store_is_forwarded(int* out) {
  __shared__ int scratch;
  scratch = threadIdx.x;
  out[threadIdx.x] = scratch;
}
// race: 1 2 zeros:8 | reads it
__global__ void read_is_dead(int* out) {
  out[threadIdx.x] = 1;
  const int unused = out[0];
}
// fault: 1 1 zeros:4 | own[4], which is outside that array of 4 elements | declared on line 23
__global__ void loop_runs_into_the_next_array(int* out) {
  int next[4] = {};
  int own[4], last[4] = {};
  for (int i = 0; i <= 4; ++i) own[i] = i;
  *out = own[1] + next[0] + last[0];
}
// fault: 1 1 zeros:4 | own[4]
__global__ void constant_index_past_the_end(int* out) {
  constexpr int kCount = 4;
  int own[kCount] = {}, next[kCount] = {};
  own[kCount] = 1;
  *out = own[0] + next[0];
}
// fault: 1 1 zeros:4 | own[-1]
__global__ void constant_index_before_the_start(int* out) {
  int before[4] = {}, own[4] = {};
  *out = own[-1] + before[0];
}
__device__ int pick(int i) {
  int own[2] = {1, 2}, more[2] = {3, 4};
  return own[i] + more[0];
}
// fault: 1 3 zeros:12 | own[2]
__global__ void overrun_in_a_function(int* out) { out[threadIdx.x] = pick(threadIdx.x); }
__device__ __forceinline__ int pick_inlined(int i) {
  int own[2] = {1, 2}, more[2] = {3, 4};
  return own[i] + more[0];
}
// fault: 1 3 zeros:12 | own[2]
__global__ void overrun_in_an_inlined_function(int* out) {
  out[threadIdx.x] = pick_inlined(threadIdx.x) + pick_inlined(0);
}
// fault: 1 1 zeros:4,32 | Bs[32][0], which is outside that array of 32 by 32 elements
__global__ void rows_are_named(float* out, int row) {
  __shared__ float Bs[32][32];
  Bs[row][0] = 1;
  *out = Bs[0][0];
}
// fault: 1 4 zeros:16 | tile[4294967295] | wraps round
__global__ void unsigned_index_wraps(int* out) {
  __shared__ int tile[4];
  tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x - 1];
}
// race: 1 2 [{{1,2,3},4}]*2 | bodies[1].id
__global__ void members_are_named(Body* bodies) { bodies[1].id += threadIdx.x; }
// fault: 1 1 1 | Line 69: thread 0 writes table[1], which is read-only
__global__ void write_to_a_constant(int i) { table[i] = 1; }
// fault: 1 32 zeros:32 | out[8] | zeros:32, which is 32 bytes, or 8 elements
__global__ void buffer_counted_in_elements(float* out) { out[threadIdx.x] = 1; }
// error: 1 8x8 zeros:256 | A block of 64 threads is past the 32
__global__ void __launch_bounds__(32) past_its_bounds(int* out) { out[threadIdx.x] = 1; }
// right: 1 8x4 zeros:256
__global__ void __launch_bounds__(32, 2) within_its_bounds(int* out) {
  out[threadIdx.y * 8 + threadIdx.x] = 1;
}
// fault: 1 4 zeros:16 | read-only cache
__global__ void cached_read_then_write(int* v) { v[threadIdx.x] = __ldg(&v[threadIdx.x]) + 1; }
// right: 1 4 zeros:32
__global__ void cached_read_of_the_other_half(int* v) { v[2 * threadIdx.x] = __ldg(&v[2 * threadIdx.x + 1]); }

// race: 2 32 zeros:4 | The values agree | one thread
__global__ void all_write_the_same(int* found) { *found = 1; }
// race: 1 32 zeros:4 | !The values agree
__global__ void all_but_one_write_the_same(int* found) { *found = threadIdx.x == 20; }
// race: 1 64 random:64:0..63,zeros:256 | Put a __syncthreads() | !Use an atomic
__global__ void barrier_missing_after_clearing(const int* in, int* out) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  atomicAdd(&bins[in[threadIdx.x]], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}
// race: 2 32 zeros:260 | another launch | !Use an atomic
__global__ void shifts_in_place(int* v) {
  const int i = blockIdx.x * 32 + threadIdx.x;
  v[i] = v[i + 1];
}
// race: 1 32 0 | counter on line | Use an atomic
__global__ void counts_without_an_atomic(int) { counter++; }

// inconclusive: 1 4 zeros:16,zeros:4 | None of the kernel's stores ran
__global__ void only_local_stores_run(const int* in, int* best) {
  int own[2];
  for (int i = 0; i < 2; ++i) own[i] = in[i];
  if (own[1] < *best) *best = own[1];
}
// race: 1 4 random:4,[1000]
__global__ void the_same_with_inputs_that_show_it(const int* in, int* best) {
  if (in[threadIdx.x] < *best) *best = in[threadIdx.x];
}
// right: 1 4 random:4 | !never ran
__global__ void has_no_store(const int* in) {
  int own[2];
  for (int i = 0; i < 2; ++i) own[i] = in[i];
  assert(own[threadIdx.x % 2] >= 0);
}
// right: 1 4 zeros:16,0 | Lines 123 to 124, and the store on line 128 never ran
__global__ void part_never_runs(int* out, int n) {
  out[threadIdx.x] = 1;
  if (n > 0) {
    atomicAdd(out, n);
    __syncthreads();
  }
  if (n > 1) return;
  out[threadIdx.x] += 2;
  if (n > 2) out[0] = 3;
}

__device__ int twice(int x) { return 2 * x; }
__device__ int thrice(int x) { return 3 * x; }
struct Shape {
  __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};
// right: 1 4 zeros:16
__global__ void calls_through_pointers(int* out) {
  int (*scale)(int) = threadIdx.x % 2 ? twice : thrice;
  const Square square;
  const Shape& shape = square;
  out[threadIdx.x] = scale(shape.corners());
  assert(out[threadIdx.x] == (threadIdx.x % 2 ? 8 : 12));
}
__device__ int sum_to(int n) {
  const int own[2] = {n, 0};
  return n == 0 ? 0 : own[0] + sum_to(n - 1);
}
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
// right: 1 4 zeros:16
__global__ void recurses(int* out) {
  out[threadIdx.x] = sum_to(60) + fibonacci(10);
  assert(out[threadIdx.x] == 1830 + 55);
}
template <int kDepth>
__device__ int doubling(int x) {
  if constexpr (kDepth == 0)
    return x + 1;
  else
    return x < 0 ? doubling<kDepth - 1>(x) + doubling<kDepth - 1>(-x) : doubling<kDepth - 1>(x);
}
// right: 1 4 zeros:16
__global__ void too_much_to_inline(int* out) {
  out[threadIdx.x] = doubling<60>(threadIdx.x);
  assert(out[threadIdx.x] == threadIdx.x + 1);
}
// fault: 1 1 [0]*8 | misaligned
__global__ void vector_made_in_place(float* out) {
  *reinterpret_cast<float4*>(out + 1) = make_float4(1, 2, 3, 4);
}
// fault: 1 1 [0]*8,1 | misaligned
__global__ void small_vector_made_in_place(char* out, int at) {
  *reinterpret_cast<char4*>(out + at) = make_char4(1, 2, 3, at);
}
// fault: 1 1 [0] | which is a local variable
__global__ void atomic_on_a_local(int* out) {
  int own = 0;
  atomicAdd(&own, 1);
  *out = own;
}
// fault: 1 32 [0]*32 | not a power of two
__global__ void shuffle_of_an_odd_width(int* out) { out[threadIdx.x] = __shfl_sync(0xffffffff, 1, 0, 12); }
// fault: 1 1 {{1,2,3},4},[0],4 | byte 16 of body, which has only 16
__global__ void past_the_end_of_a_struct(Body body, float* out, int at) { *out = (&body.place.x)[at]; }
