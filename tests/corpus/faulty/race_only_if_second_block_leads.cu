// verdict: race
// launch: --grid 2 --block 32 --args zeros:4,zeros:4
// When block 1 draws the first ticket, it stores to the word that block 0 always stores to.

__global__ void noteLeader(int* tickets, int* leader) {
  if (threadIdx.x != 0) return;
  int ticket = atomicAdd(tickets, 1);
  if (blockIdx.x == 0 || ticket == 0) *leader = blockIdx.x + 1;
}
