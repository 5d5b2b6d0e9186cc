// verdict: right
// launch: --grid 1 --block 64 --args zeros:32,zeros:4,zeros:4
// bytes: exact
// The writer fences before it raises the flag, and the reader fences after it has seen the flag.

__global__ void post(int* message, int* flag, int* sum) {
  if (threadIdx.x == 32) {
    for (int k = 0; k < 8; k++) message[k] = k * k + 1;
    __threadfence();
    atomicExch(flag, 1);
  } else if (threadIdx.x == 0) {
    while (atomicAdd(flag, 0) == 0) {
    }
    __threadfence();
    for (int k = 0; k < 8; k++) *sum += message[k];
  }
}
