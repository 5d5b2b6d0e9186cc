// Mostly a bell around 32, as wide as the spread.
__device__ int value(Histogram t, int i) {
  int a = noise(2 * i) % t.spread;
  int b = noise(2 * i + 1) % t.spread;
  int at = i % 8 == 0 ? a : (a + b + i % 2) / 2;
  return 32 - t.spread / 2 + at;
}

// One thread counts, so nothing can go wrong.
__device__ int tally(Histogram t, int bin) {
  int count = 0;
  for (int i = 0; i < t.n; ++i)
    count += t.values[i] == bin;
  return count;
}

// Green was counted, orange lost, and red is extra.
__device__ uchar3 bars(Histogram t, Histogram right,
                       int x, int width, float up) {
  int bin = x * 64 / width;
  bool is_gap = bin != (x + 1) * 64 / width;
  float top = t.n * fminf(1.1f, 2.2f / t.spread);
  bool has = t.bins[bin] > up * top;
  bool needs = right.bins[bin] > up * top;
  if (is_gap || !(has || needs))
    return make_uchar3(16, 19, 25);
  if (!has) return make_uchar3(245, 160, 48);
  return needs ? make_uchar3(82, 199, 184)
               : make_uchar3(255, 90, 80);
}
