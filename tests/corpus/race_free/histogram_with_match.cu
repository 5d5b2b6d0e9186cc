// verdict: right
// launch: --grid 1 --block 32 --args zeros:32,6
// bytes: exact
// One lane for each bin adds in a round, and __syncwarp orders the rounds of the only warp.

__global__ void countByPeers(int* bins, int rounds) {
  for (int round = 0; round < rounds; round++) {
    unsigned bin = (round * 32 + threadIdx.x) * 2654435761u >> 29;
    unsigned peers = __match_any_sync(0xffffffff, bin);
    if (threadIdx.x == __ffs(peers) - 1) bins[bin] += __popc(peers);
    __syncwarp();
  }
}
