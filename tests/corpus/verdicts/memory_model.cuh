// Flags and locks, with their fences and without. Block 0 writes, and block 1 reads.
__device__ int flag, lock, value;

// fault: 2 1 0 | has yet to land
__global__ void writer_of_atomics_has_no_fence(int) {
  if (blockIdx.x == 0) {
    atomicAdd(&value, 1);
    atomicExch(&flag, 1);
    return;
  }
  while (atomicAdd(&flag, 0) == 0) {
  }
  __threadfence();
  assert(atomicAdd(&value, 0) == 1);
}
// fault: 2 1 0 | reads a stale 0
__global__ void reader_of_atomics_has_no_fence(int) {
  if (blockIdx.x == 0) {
    atomicExch(&value, 1);
    __threadfence();
    atomicExch(&flag, 1);
    return;
  }
  while (atomicAdd(&flag, 0) == 0) {
  }
  assert(atomicOr(&value, 0) == 1);
}
// fault: 2 1 0 | reads a stale 0
__global__ void volatile_reader_of_an_atomic_has_no_fence(int) {
  if (blockIdx.x == 0) {
    atomicExch(&value, 1);
    __threadfence();
    atomicExch(&flag, 1);
    return;
  }
  if (*(volatile int*)&flag == 1) assert(*(volatile int*)&value == 1);
}
// fault: 2 1 0
__global__ void fences_of_the_block_alone(int) {
  if (blockIdx.x == 0) {
    atomicExch(&value, 1);
    __threadfence_block();
    atomicExch(&flag, 1);
    return;
  }
  while (atomicAdd(&flag, 0) == 0) {
  }
  __threadfence();
  assert(atomicAdd(&value, 0) == 1);
}
// right: 2 1 0
__global__ void atomics_with_both_fences(int) {
  if (blockIdx.x == 0) {
    atomicExch(&value, 1);
    __threadfence();
    atomicExch(&flag, 1);
    return;
  }
  while (atomicAdd(&flag, 0) == 0) {
  }
  __threadfence();
  assert(atomicAdd(&value, 0) == 1);
}
// right: 1 64 0
__global__ void block_fences_within_a_block(int) {
  if (threadIdx.x == 0) {
    atomicExch(&value, 1);
    __threadfence_block();
    atomicExch(&flag, 1);
  }
  if (threadIdx.x != 32 || atomicAdd(&flag, 0) == 0) return;
  __threadfence_block();
  assert(atomicAdd(&value, 0) == 1);
}
// race: 2 1 zeros:4,zeros:4 | needs a __threadfence()
__global__ void volatile_data_and_no_reader_fence(volatile int* data, int* out) {
  if (blockIdx.x == 0) {
    *data = 1;
    __threadfence();
    atomicExch(&flag, 1);
    return;
  }
  while (atomicAdd(&flag, 0) == 0) {
  }
  *out = *data;
}
// right: 2 1 zeros:4,zeros:4,zeros:4
__global__ void volatile_flag_with_both_fences(int* data, volatile int* ready, int* out) {
  if (blockIdx.x == 0) {
    *data = 1;
    __threadfence();
    *ready = 1;
    return;
  }
  if (*ready == 0) return;
  __threadfence();
  *out = *data;
  assert(*out == 1);
}
// right: 2 1 zeros:4,zeros:4
__global__ void volatile_flag_that_guards_nothing(volatile int* ready, int* out) {
  if (blockIdx.x == 0) {
    *ready = 1;
    return;
  }
  while (*ready == 0) {
  }
  *out = 1;
}
// race: 2 1 zeros:4 | needs a __threadfence()
__global__ void lock_taken_with_no_fence(volatile int* data) {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  *data = blockIdx.x;
  __threadfence();
  atomicExch(&lock, 0);
}
// race: 2 1 zeros:4,zeros:8
__global__ void write_after_the_lock_is_released(volatile int* data, int* out) {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence();
  out[blockIdx.x] = *data;
  __threadfence();
  atomicExch(&lock, 0);
  if (blockIdx.x == 0) *data = 1;
}
// fault: 2 1 0
__global__ void lock_around_atomics_with_no_fences(int) {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  const int turn = atomicAdd(&flag, 1), seen = atomicAdd(&value, 0);
  assert(seen == turn);
  atomicExch(&value, seen + 1);
  atomicExch(&lock, 0);
}
// right: 4 32 zeros:4
__global__ void lock_that_counts_its_tries(int* data) {
  int tries = 0;
  while (atomicCAS(&lock, 0, 1) != 0) ++tries;
  __threadfence();
  *data += tries >= 0;
  __threadfence();
  *(volatile int*)&lock = 0;
}
// fault: 2 1 zeros:8,zeros:4
__global__ void both_miss_each_other(int* wants, int* inside) {
  atomicExch(&wants[blockIdx.x], 1);
  if (atomicAdd(&wants[1 - blockIdx.x], 0) == 0) assert(atomicAdd(inside, 1) == 0);
}
// right: 2 1 zeros:8,zeros:4
__global__ void fences_let_only_one_miss_the_other(int* wants, int* inside) {
  atomicExch(&wants[blockIdx.x], 1);
  __threadfence();
  if (atomicAdd(&wants[1 - blockIdx.x], 0) == 0) assert(atomicAdd(inside, 1) == 0);
}
// right: 3 2 zeros:4
__global__ void one_location_is_coherent(int* count) {
  const int before = *(volatile int*)count;
  atomicAdd(count, 1);
  const int after = atomicAdd(count, 0);
  assert(after > before && *(volatile int*)count >= after);
}
// right: 2 32 zeros:8
__global__ void a_barrier_orders_atomics(int* counts) {
  atomicAdd(&counts[blockIdx.x], 1);
  __syncthreads();
  assert(atomicAdd(&counts[blockIdx.x], 0) == 32 && *(volatile int*)&counts[blockIdx.x] == 32);
}
// right: 4 32 zeros:16,zeros:4
__global__ void the_last_block_sums_after_a_barrier(volatile int* parts, unsigned* done) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = 1;
    __threadfence();
    is_last = atomicInc(done, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last || threadIdx.x != 0) return;
  int sum = 0;
  for (int i = 0; i < gridDim.x; ++i) sum += parts[i];
  assert(sum == gridDim.x);
  parts[0] = sum;
  *done = 0;
}
// right: 2 1 zeros:4
__global__ void release_and_acquire(int* data) {
  int seen = 0;
  if (blockIdx.x == 0) {
    *data = 1;
    asm volatile("st.release.gpu.s32 [%0], 1;" ::"l"(&flag) : "memory");
    return;
  }
  asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(seen) : "l"(&flag) : "memory");
  if (seen) assert(*data == 1);
}
// fault: 2 1 zeros:8,zeros:4
__global__ void weaker_fences_let_both_miss(int* wants, int* inside) {
  atomicExch(&wants[blockIdx.x], 1);
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
  if (atomicAdd(&wants[1 - blockIdx.x], 0) == 0) assert(atomicAdd(inside, 1) == 0);
}
// race: 1 2 zeros:8 | the same size
__global__ void atomics_of_two_sizes(unsigned long long* cell) {
  if (threadIdx.x == 0) atomicAdd(cell, 1);
  if (threadIdx.x == 1) atomicAdd(reinterpret_cast<unsigned*>(cell), 1);
}
// right: 2 2 [0]
__global__ void swap_loop_starts_from_a_plain_guess(float* most) {
  int old = *reinterpret_cast<int*>(most), guess;
  do {
    guess = old;
    old = atomicCAS(reinterpret_cast<int*>(most), guess,
                    __float_as_int(fmaxf(threadIdx.x, __int_as_float(guess))));
  } while (old != guess);
}
// race: 2 2 [0]
__global__ void one_swap_and_no_loop(int* count) {
  const int guess = *count;
  atomicCAS(count, guess, guess + 1);
}
// race: 2 1 [0]*2,[0],[0] | needs a __threadfence()
__global__ void the_last_block_sums_with_no_fence(int* parts, unsigned* done, int* out) {
  parts[blockIdx.x] = 1;
  if (atomicAdd(done, 1) == 1) *out = parts[0] + parts[1];
}
