// Discs and grain, so that every neighbour matters.
__device__ int source(Blur t, int i) {
  int x = i % t.width % 56 - 28;
  int y = i / t.width % 56 - 24;
  int grey = x * x + y * y < 400 ? 155 : 20;
  return grey + noise(i) % (t.grain + 1);
}

__device__ int blurred(Blur t, int i) {
  int sum = 0;
  for (int k = 0; k < 9; ++k) {
    int x = i % t.width + k % 3 - 1;
    int y = i / t.width + k / 3 - 1;
    x = min(max(x, 0), t.width - 1);
    y = min(max(y, 0), t.height - 1);
    sum += t.image[y * t.width + x];
  }
  return sum / 9;
}
