// verdict: race
// launch: --grid 1 --block 64 --args zeros:4,zeros:4,zeros:4
// The reader sees the flag but does not fence, so its plain load is not ordered after the store.

__global__ void post(int* message, int* flag, int* received) {
  if (threadIdx.x == 0) {
    *message = 42;
    __threadfence();
    atomicExch(flag, 1);
  }
  if (threadIdx.x == 32) {
    while (atomicAdd(flag, 0) == 0) {
    }
    *received = *message;
  }
}
