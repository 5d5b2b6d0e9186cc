// Unwritten values: each use is a fault, and each copy is none.
#include <cassert>
#include <cstdio>

struct Padded {
  char tag;
  double weight;
  short id;
};
struct Flags {
  unsigned seen : 1, depth : 5;
};
struct Pair {
  int first, second;
};
struct Either {
  int kind;
  union {
    char letter;
    long long number;
  };
};
__device__ int stash[64], total;

// fault: 1 8 random:8,zeros:32 | comes from scale, which is declared on line 27 | out[0]
__global__ void folded_to_a_constant(const float* in, float* out) {
  float scale;
  out[threadIdx.x] = (scale + 1) * in[threadIdx.x];
}
// fault: 1 8 zeros:32 | decides a branch | limit
__global__ void decides_a_branch(int* out) {
  int count = 0, limit;
  if (limit > 3) count = 1;
  out[threadIdx.x] = count;
}
// fault: 1 8 zeros:32 | makes an address | at
__global__ void decides_an_address(int* out) {
  int at;
  if (threadIdx.x < 7) at = threadIdx.x;
  out[at] = 1;
}
// fault: 1 1 [1,0],zeros:8 | out[1] | found
__global__ void set_only_in_the_first_round(const int* in, int* out) {
  for (int i = 0; i < 2; ++i) {
    int found;
    if (in[i]) found = 5;
    out[i] = found;
  }
}
// fault: 1 4 zeros:16 | decides a branch | comes from i,
__global__ void loop_with_no_start(int* out) {
  for (int i; i < 4; ++i) out[threadIdx.x] += 1;
}
// fault: 1 4 zeros:16 | makes an address | comes from cell
__global__ void pointer_with_no_value(int* out) {
  int* cell;
  *cell = out[0];
}
#define DECLARE(name) int name
// fault: 1 4 random:4,zeros:16 | a variable that was given no value
__global__ void declared_by_a_macro(const int* in, int* out) {
  DECLARE(sum);
  for (int i = 0; i < 4; ++i) sum += in[i];
  out[threadIdx.x] = sum;
}
__device__ int sign_of(int x) {
  if (x > 0) return 1;
  if (x < 0) return -1;
}
// fault: 1 3 [-2,0,2],zeros:12 | out[1] | without returning
__global__ void function_that_returns_nothing(const int* in, int* out) {
  out[threadIdx.x] = sign_of(in[threadIdx.x]);
}
__device__ void find(int x, int& where) {
  if (x > 1) where = x;
}
// fault: 1 4 zeros:16 | out[0] | where
__global__ void result_by_reference(int* out) {
  int where;
  find(threadIdx.x, where);
  out[threadIdx.x] = where;
}
// fault: 1 4 zeros:32 | out[0].second | made.second
__global__ void member_left_out(Pair* out) {
  Pair made;
  made.first = 1;
  out[threadIdx.x] = made;
}
// fault: 1 4 zeros:64 | out[0].w | colour.w
__global__ void component_left_out(float4* out) {
  float4 colour;
  colour.x = colour.y = colour.z = 1;
  out[threadIdx.x] = colour;
}
// fault: 1 32 random:32:0..7,zeros:32 | bins[0] | Shared memory does not start as zeros
__global__ void histogram_not_cleared(const int* in, int* out) {
  __shared__ int bins[8];
  atomicAdd(&bins[in[threadIdx.x]], 1);
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}
// fault: 2 4 zeros:8 | out[1] | cell
__global__ void shared_memory_is_new_in_each_block(int* out) {
  __shared__ int cell;
  if (blockIdx.x == 0 && threadIdx.x == 0) cell = 1;
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = cell;
}
// fault: 1 4x4 zeros:64 | tile[0][4]
__global__ void halo_not_loaded(float* out) {
  __shared__ float tile[4][5];
  tile[threadIdx.y][threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.y * 4 + threadIdx.x] = tile[threadIdx.y][threadIdx.x + 1];
}
// fault: 1 4 zeros:16 16 | spare[3]
__global__ void dynamic_shared(int* out) {
  extern __shared__ int spare[];
  if (threadIdx.x < 3) spare[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = spare[threadIdx.x];
}
// fault: 1 4 random:4,unwritten:4 | out[0] | The buffer out is given as unwritten:4
__global__ void adds_to_a_new_buffer(const float* in, float* out) { out[threadIdx.x] += in[threadIdx.x]; }
// fault: 1 4 zeros:16 | decides a branch | own[1]
__global__ void through_global_memory(int* out) {
  int own[2];
  own[0] = 1;
  stash[threadIdx.x] = own[threadIdx.x % 2];
  __syncthreads();
  if (stash[threadIdx.x ^ 1] > 0) out[threadIdx.x] = 1;
}
// fault: 1 1 1 | leaves an unwritten value in total
__global__ void ends_in_a_variable(int n) {
  int sum;
  for (int i = 0; i < n; ++i) sum += i;
  total = sum;
}
// fault: 1 2 0 | prints an unwritten value
__global__ void printed(int n) {
  double mean;
  if (n > 0) mean = 1.0 / n;
  printf("%d %f\n", n, mean);
}
// fault: 1 4 zeros:16 | comes from angle
__global__ void through_the_maths_library(float* out) {
  float angle;
  if (threadIdx.x > 0) angle = 1;
  out[threadIdx.x] = powf(sinf(angle), 1.5f);
}
// fault: 1 48 zeros:8 | out[1] | does not exist
__global__ void shuffle_in_half_a_warp(int* out) {
  int sum = 1;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = sum;
}
// fault: 1 32 zeros:128 | reads lane 20
__global__ void shuffle_from_outside_the_mask(int* out) {
  if (threadIdx.x < 16) out[threadIdx.x] = __shfl_sync(0xffff, 1, 20);
}
// fault: 1 32 zeros:4 | wants
__global__ void vote_with_no_value(unsigned* out) {
  bool wants;
  if (threadIdx.x != 9) wants = true;
  const unsigned votes = __ballot_sync(0xffffffff, wants);
  if (threadIdx.x == 0) *out = votes;
}
// fault: 1 32 zeros:4 | wants
__global__ void barrier_vote_with_no_value(int* out) {
  int wants;
  if (threadIdx.x != 9) wants = 1;
  const int votes = __syncthreads_count(wants);
  if (threadIdx.x == 0) *out = votes;
}
__device__ int second_use(bool writes) {
  int own[2];
  if (writes) own[1] = 3;
  return own[writes || !writes];
}
// fault: 1 1 zeros:8 | out[1]
__global__ void each_call_starts_afresh(int* out) {
  for (int i = 0; i < 2; ++i) out[i] = second_use(i == 0);
}
struct Tally {
  int sum, count;
  __device__ explicit Tally(int first) : sum(first) {}
};
// fault: 1 4 zeros:32 | out[0].count | a temporary
__global__ void constructor_leaves_a_member_out(Tally* out) { out[threadIdx.x] = Tally(1); }
__device__ int descend(int depth) {
  int own[2];
  own[0] = depth;
  return depth > 0 ? descend(depth - 1) : own[1];
}
// fault: 1 1 zeros:4
__global__ void array_in_a_recursion(int* out) { *out = descend(2); }
// fault: 1 1 zeros:8
__global__ void longer_member_of_a_union(long long* out) {
  Either made;
  made.letter = 'a';
  *out = made.number;
}
// fault: 1 32 zeros:128 | decides a branch | comes from count
__global__ void loop_to_a_shared_bound(int* out) {
  __shared__ unsigned count;
  for (unsigned i = 0; i < count; ++i) out[threadIdx.x] += 1;
}
// race: 1 64 zeros:256 | Put a __syncthreads()
__global__ void read_too_early_is_a_race(int* out) {
  __shared__ int place[64];
  place[threadIdx.x] = threadIdx.x;
  out[place[63 - threadIdx.x]] = 1;
}

// right: 1 4 zeros:96
__global__ void padding_is_no_value(Padded* out) {
  Padded made;
  made.tag = 1, made.weight = 2, made.id = 3;
  out[threadIdx.x] = made;
}
// right: 1 4 zeros:96
__global__ void padding_through_shared_memory_and_memcpy(void* out) {
  __shared__ Padded all[4];
  all[threadIdx.x].tag = 1, all[threadIdx.x].weight = 2, all[threadIdx.x].id = 3;
  __syncthreads();
  memcpy(static_cast<Padded*>(out) + threadIdx.x, &all[3 - threadIdx.x], sizeof(Padded));
}
__device__ Padded make_padded(int id) {
  Padded made;
  made.tag = 0, made.weight = id, made.id = id;
  return made;
}
__device__ double weigh(Padded given) { return given.weight + given.id; }
// right: 1 4 zeros:96,zeros:32
__global__ void padding_through_calls(Padded* out, double* weights) {
  out[threadIdx.x] = make_padded(threadIdx.x);
  weights[threadIdx.x] = weigh(make_padded(2));
}
// right: 1 4 zeros:96,zeros:96
__global__ void padding_into_other_types(int* words, char* bytes) {
  Padded made;
  made.tag = 1, made.weight = 2, made.id = 3;
  memcpy(words + 6 * threadIdx.x, &made, sizeof made);
  reinterpret_cast<Padded*>(bytes)[threadIdx.x] = Padded{1, 2, 3};
}
// right: 1 4 zeros:16,zeros:16
__global__ void bit_fields(Flags* out, int* depths) {
  Flags made;
  made.depth = threadIdx.x;
  if (made.depth > 1) depths[threadIdx.x] = made.depth;
  made.seen = 1;
  out[threadIdx.x] = made;
}
// right: 1 4 zeros:64
__global__ void short_member_of_a_union(Either* out) {
  Either made;
  made.kind = 0;
  made.letter = 'a';
  out[threadIdx.x] = made;
}
// right: 1 4 zeros:16
__global__ void half_of_a_struct_is_used(int* out) {
  Pair made;
  made.first = 2;
  const Pair copy = made;
  int unused, spare = unused;
  spare = copy.first;
  out[threadIdx.x] = spare;
}
// right: 1 4 zeros:16
__global__ void half_of_a_vector_is_used(float* out) {
  __shared__ float4 all[4];
  all[threadIdx.x].y = 2;
  __syncthreads();
  const float4 copy = all[3 - threadIdx.x];
  out[threadIdx.x] = copy.y;
}
// right: 1 8 zeros:32
__global__ void read_under_the_same_test(int* out) {
  int value;
  if (threadIdx.x < 4) value = 1;
  __syncthreads();
  out[threadIdx.x] = threadIdx.x < 4 ? value : 0;
}
// right: 1 32 zeros:128
__global__ void one_lane_sets_what_all_take(int* out) {
  int value;
  if (threadIdx.x == 0) value = 7;
  out[threadIdx.x] = __shfl_sync(0xffffffff, value, 0);
}
// right: 1 8 zeros:32
__global__ void bits_are_masked_or_shifted_out(unsigned* out) {
  unsigned word;
  for (int byte = 0; byte < 4; ++byte) word = word << 8 | threadIdx.x;
  unsigned other;
  other &= 0;
  unsigned low;
  low = (low & ~255u) | 5;
  out[threadIdx.x] = word + other + (unsigned char)low;
}
// right: 1 8 zeros:32
__global__ void written_over_in_the_result(int* out) {
  int own[2];
  out[threadIdx.x] = own[threadIdx.x % 2];
  out[threadIdx.x] = 1;
}
// right: 1 8 zeros:4
__global__ void rim_of_a_reduction_is_not_used(int* out) {
  __shared__ int part[16];
  part[threadIdx.x] = 1;
  for (int step = 4; step > 0; step /= 2) {
    __syncthreads();
    const int sum = part[threadIdx.x] + part[threadIdx.x + step];
    __syncthreads();
    part[threadIdx.x] = sum;
  }
  if (threadIdx.x == 0) *out = part[0];
}
// right: 1 16 random:16,zeros:4
__global__ void rim_goes_through_the_maths_library(const float* in, float* out) {
  float value = in[threadIdx.x];
  for (int step = 8; step > 0; step /= 2) {
    const float other = __shfl_down_sync(0xffff, value, step);
    value = fmaxf(value, other) + powf(fabsf(sinf(other)), 0.7f) + logf(1 + expf(other)) + tanhf(other);
  }
  if (threadIdx.x == 0) *out = value;
}
// right: 1 4 random:4,unwritten:8
__global__ void part_of_a_buffer_is_left_alone(const float* in, float* out) {
  out[threadIdx.x] = in[threadIdx.x];
}
// right: 1 4 random:4:0..1e9,zeros:32
__global__ void results_by_pointer(const double* in, double* out) {
  double sine, cosine, whole;
  float s, c;
  int exponent;
  sincos(in[threadIdx.x] * 1e9, &sine, &cosine);
  sincosf(in[threadIdx.x], &s, &c);
  out[threadIdx.x] = sine + cosine + s + c + frexp(in[threadIdx.x], &exponent) + modf(sine, &whole);
  out[threadIdx.x] += exponent + whole + pow(in[threadIdx.x], 0.3) + erfc(sine) + lgamma(3 + sine);
}
template <class T>
__device__ T fresh() {
  T made;
  made = T{};
  return made;
}
// right: 1 4 zeros:16
__global__ void declarations_of_every_form(int* out) {
  int a, *b, c[2], d = 1;
  volatile int e;
  enum Side { kLeft } side;
  a = e = c[0] = fresh<int>() + fresh<Pair>().first;
  b = &a;
  side = kLeft;
  switch (d) {
    case 1:
      int late;
      late = 2;
      d = late;
      break;
    default:
      break;
  }
  out[threadIdx.x] = *b + c[0] + d + e + side;
}
// right: 1 32 zeros:4
__global__ void exchange_needs_no_old_value(int* out) {
  __shared__ int cell;
  atomicExch(&cell, 3);
  __syncthreads();
  if (threadIdx.x == 0) *out = cell;
}
// right: 4096 256 zeros:4194304
__global__ void a_million_copies(int* out) {
  int value = 1;
  if (threadIdx.x % 32 < 16) value += __shfl_down_sync(0xffff, value, 8);
  if (threadIdx.x % 32 < 8) out[blockIdx.x * 256 + threadIdx.x] = value;
}
