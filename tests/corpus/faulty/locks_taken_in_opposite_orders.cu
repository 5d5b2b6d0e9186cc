// verdict: hang
// launch: --grid 2 --block 1 --args zeros:8,zeros:8
// Under some schedules each thread takes its first lock and then waits for ever for the other's.

__device__ void take(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
}

__device__ void give(int* lock) {
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void transfer(int* locks, int* balance) {
  int from = blockIdx.x, to = 1 - from;
  take(&locks[from]);
  take(&locks[to]);
  balance[from] -= 10 + from;
  balance[to] += 10 + from;
  give(&locks[to]);
  give(&locks[from]);
}
