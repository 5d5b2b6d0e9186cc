// verdict: right
// launch: --grid 4 --block 32 --args zeros:640
// bytes: exact
// Barriers and fences around each flag pass a row on, and a block waits only for one that has started.

__device__ int nextTurn;
__device__ int ready[4];

__global__ void chain(int* rows) {
  __shared__ int turn;
  int t = threadIdx.x;
  if (t == 0) {
    turn = atomicAdd(&nextTurn, 1);
    while (turn > 0 && atomicOr(&ready[turn - 1], 0) == 0) {
    }
    __threadfence();
  }
  __syncthreads();
  rows[(turn + 1) * 32 + t] = rows[turn * 32 + (t + 1) % 32] * 3 + t;
  __syncthreads();
  if (t == 0) {
    __threadfence();
    atomicExch(&ready[turn], 1);
  }
}
