// verdict: right
// launch: --grid 1 --block 48 --args zeros:192,zeros:192
// bytes: exact
// The counting barriers separate reads from writes, and give every thread the same reason to stop.

__global__ void distances(int* distance, int* report) {
  int t = threadIdx.x, n = blockDim.x;
  distance[t] = t % 19 == 0 ? 0 : 1000;
  __syncthreads();
  int updates = 0;
  bool changed;
  do {
    int best = min(distance[(t + 1) % n], distance[(t + n - 1) % n]) + 1;
    changed = best < distance[t];
    updates += __syncthreads_count(changed);
    if (changed) distance[t] = best;
  } while (__syncthreads_or(changed));
  report[t] = 2 * updates + (__syncthreads_and(distance[t] < 1000) != 0);
}
