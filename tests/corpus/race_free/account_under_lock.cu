// verdict: right
// launch: --grid 3 --block 8 --args zeros:16
// bytes: exact
// Every plain update is made under one lock that is fenced at both ends, and the updates commute.

struct Account {
  long long balance;
  int deposits;
  int largest;
};

__device__ int mutex = 0;

__global__ void deposit(Account* account) {
  int amount = (blockIdx.x * blockDim.x + threadIdx.x) * 29 % 53;
  while (atomicCAS(&mutex, 0, 1) != 0) {
  }
  __threadfence();
  account->balance += amount;
  account->deposits++;
  if (amount > account->largest) account->largest = amount;
  __threadfence();
  atomicExch(&mutex, 0);
}
