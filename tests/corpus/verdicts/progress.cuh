// What cannot end is a hang. What is only long is inconclusive.
#define MEET_IF(condition) \
  if (condition) __syncthreads();
__device__ void meet() { __syncthreads(); }
__device__ void meet_within() { meet(); }

// hang: 1 64 zeros:256 | in another call, from line 12 and not line 10
__global__ void one_barrier_by_two_ways(int* out) {
  if (threadIdx.x < 32)
    meet_within();
  else
    meet_within();
  out[threadIdx.x] = 1;
}
// hang: 1 64 zeros:256 | another barrier on this line
__global__ void two_barriers_in_one_line(int* out) { MEET_IF(threadIdx.x < 32) else __syncthreads(); }
// right: 1 64 zeros:256
__global__ void one_barrier_called_twice_by_all(int* out) {
  out[threadIdx.x] = 1;
  meet();
  const int other = out[63 - threadIdx.x];
  if (blockIdx.x == 0)
    meet();
  else
    meet_within();
  out[threadIdx.x] += other;
}
// right: 1 64 zeros:256
__global__ void unaligned_barriers_meet(int* out) {
  if (threadIdx.x % 2) {
    out[threadIdx.x] = 1;
    __barrier_sync(1);
  } else {
    asm volatile("barrier.sync 1;" ::: "memory");
    out[threadIdx.x] = out[threadIdx.x + 1];
  }
}
// hang: 1 64 0 | another mask or number
__global__ void barriers_of_two_numbers(int) { __barrier_sync(threadIdx.x / 32); }
// fault: 1 32 16 | not below 16
__global__ void barrier_that_does_not_exist(int number) { __barrier_sync(number); }
// right: 1 32 zeros:128
__global__ void warp_primitives_meet_across_branches(int* out) {
  if (threadIdx.x % 2)
    out[threadIdx.x] = __shfl_xor_sync(0xffffffff, 1, 1);
  else
    out[threadIdx.x] = __shfl_xor_sync(0xffffffff, 2, 1);
}
// hang: 1 32 zeros:128
__global__ void two_kinds_of_reduction(int* out) {
  out[threadIdx.x] = threadIdx.x % 2 ? __reduce_add_sync(0xffffffff, 1) : __reduce_max_sync(0xffffffff, 1);
}

__device__ void all_blocks_meet(unsigned* arrived) {
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {
    }
  }
  __syncthreads();
}
// hang: 400 1024 zeros:4 | no card holds more than 384 such blocks
__global__ void more_blocks_than_fit(unsigned* arrived) { all_blocks_meet(arrived); }
// hang: 800 32 zeros:4 49152 | no card holds more than 768 such blocks
__global__ void more_shared_memory_than_fits(unsigned* arrived) { all_blocks_meet(arrived); }
// right: 16 64 zeros:4
__global__ void few_blocks_meet(unsigned* arrived) { all_blocks_meet(arrived); }
// right: 400 1024 zeros:1604
__global__ void each_block_waits_for_the_one_before(int* ready) {
  if (threadIdx.x != 0) return;
  while (blockIdx.x > 0 && atomicAdd(&ready[blockIdx.x], 0) == 0) {
  }
  atomicExch(&ready[blockIdx.x + 1], 1);
}

// hang: 1 4 zeros:16,4 | loops here for ever
__global__ void index_is_never_raised(float* out, int n) {
  for (int i = 0, j = 0; i < n; ++j) out[threadIdx.x] += j;
}
struct Job {
  int n;
  float* out;
};
// hang: 1 4 {4,zeros:16} | loops here for ever
__global__ void bound_is_in_a_struct(Job job) {
  for (int i = 0; i < job.n;) job.out[threadIdx.x] += 1;
}
// hang: 1 64 random:64 | loops here for ever
__global__ void stride_stays_at_zero(int* v) {
  for (int stride = 32; stride >= 0; stride /= 2) {
    if (threadIdx.x <= stride && threadIdx.x + stride < 64 && stride < 1) v[threadIdx.x] += 1;
    __syncthreads();
  }
}
// hang: 1 1 zeros:4 | loops here for ever
__global__ void counter_is_too_narrow(int* out) {
  for (unsigned char i = 0; i < 256; ++i) *out += i;
}
// hang: 1 1 zeros:4,3 | loops here for ever
__global__ void outer_loop_never_ends(int* out, int n) {
  while (n > 0)
    for (int i = 0; i < 100; ++i) *out += i;
}
// hang: 1 2 zeros:4,zeros:8 | a change that no thread will make
__global__ void waits_and_counts(volatile int* flag, int* out) {
  int tries = 0;
  while (*flag == 0) ++tries;
  out[threadIdx.x] = tries;
}
// hang: 1 32 zeros:4 | a change that no thread will make
__global__ void whole_block_waits(volatile int* flag) {
  while (__syncthreads_and(*flag == 0)) {
  }
}
// right: 1 1 zeros:4,zeros:4
__global__ void gives_up_in_time(volatile int* flag, int* out) {
  int tries = 0;
  while (*flag == 0 && tries < 5000) ++tries;
  *out = tries;
}
// right: 1 1 zeros:4
__global__ void sets_its_own_flag_late(volatile int* flag) {
  for (int tries = 0; *flag == 0;)
    if (++tries == 5000) *flag = 1;
}
// right: 1 1 zeros:4
__global__ void ends_through_another_variable(int* out) {
  bool goes_on = true;
  for (int rounds = 0; goes_on; ++rounds) {
    if (rounds < 5000) continue;
    goes_on = false;
  }
  *out = 1;
}
// right: 1 1 zeros:4
__global__ void inner_loop_starts_again(int* out) {
  for (int round = 0; round < 5000; ++round)
    for (int i = 0; i < 2; ++i) *out += 1;
}
// right: 1 1 zeros:4
__global__ void counts_in_memory(int* count) {
  int own[1] = {0};
  while (own[0] < 5000) ++own[0];
  while (*count < 5000) ++*count;
}
// right: 1 32 zeros:4
__global__ void many_idle_barriers(int* out) {
  for (int round = 0; round < 1000; ++round) __syncthreads();
  if (threadIdx.x == 0) *out = 1;
}
// inconclusive: 1 1 zeros:4,2000000000 | budget of steps | Try a smaller input
__global__ void one_long_thread(int* out, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) sum ^= i;
  *out = sum;
}
// race: 1 2 zeros:4,2000000000
__global__ void race_before_the_budget_ends(int* out, int n) {
  for (int i = 0; i < n * (int)threadIdx.x + 1; ++i) *out = i + threadIdx.x;
}

// right: 1 128 zeros:256
__global__ void producers_and_consumers(int* out) {
  __shared__ int box[64];
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x < 64) {
      box[threadIdx.x] = round;
      asm volatile("bar.arrive 1, 128;" ::: "memory");
      asm volatile("bar.sync 2, 128;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 128;" ::: "memory");
      out[threadIdx.x - 64] = box[127 - threadIdx.x];
      assert(out[threadIdx.x - 64] == round);
      asm volatile("bar.arrive 2, 128;" ::: "memory");
    }
  }
}
// race: 1 128 zeros:512
__global__ void barrier_for_half_of_the_block(int* out) {
  __shared__ int box[128];
  box[threadIdx.x] = 1;
  __barrier_sync_count(1 + threadIdx.x / 64, 64);
  out[threadIdx.x] = box[threadIdx.x ^ 32] + box[threadIdx.x ^ 64];
}
// hang: 1 64 0 | for more threads than will come
__global__ void barrier_for_too_many(int) { __barrier_sync_count(1, 96); }
// hang: 1 1 [0] | loops here for ever
__global__ void unsigned_counts_down(int* out) {
  for (unsigned i = 3; i >= 0; --i) *out += 1;
}
// hang: 1 1 [0],[1,2],2 | loops here for ever | !flag
__global__ void sums_one_element_for_ever(int* out, const int* in, int n) {
  int sum = 0;
  for (int i = 0; i < n;) sum += in[i];
  *out = sum;
}
// hang: 1 32 [0]*32
__global__ void block_counts_its_rounds(int* out) {
  __shared__ bool is_done;
  if (threadIdx.x == 0) is_done = false;
  __syncthreads();
  int rounds = 0;
  for (; !is_done; ++rounds) __syncthreads();
  out[threadIdx.x] = rounds;
}
// right: 1 32 [0]*32
__global__ void block_is_told_to_stop_late(int* out) {
  __shared__ bool is_done;
  if (threadIdx.x == 0) is_done = false;
  for (int rounds = 0;; ++rounds) {
    __syncthreads();
    if (is_done) break;
    __syncthreads();
    if (threadIdx.x == 7 && rounds == 1000) is_done = true;
  }
  out[threadIdx.x] = 1;
}
