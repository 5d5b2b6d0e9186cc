// verdict: right
// launch: --grid 3 --block 64 --args zeros:768
// bytes: exact
// The tile and its halo are written once each, before the barrier, and only read after it.

#define RADIUS 2
#define BLOCK 64

__constant__ float weights[2 * RADIUS + 1] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};

__host__ __device__ inline float wave(int i) { return (float)(i * i % 23); }

__global__ void smooth(float* out) {
  __shared__ float tile[BLOCK + 2 * RADIUS];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  tile[t + RADIUS] = wave(i);
  if (t < RADIUS) {
    tile[t] = wave(i - RADIUS);
    tile[t + RADIUS + BLOCK] = wave(i + BLOCK);
  }
  __syncthreads();
  float sum = 0.0f;
  for (int k = 0; k <= 2 * RADIUS; k++) sum += weights[k] * tile[t + k];
  out[i] = sum;
}
