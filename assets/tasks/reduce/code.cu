// Rolling hills, from 1 to about 200.
__device__ int hill(Reduce t, int i) {
  float at = (float)i / t.n;
  return 100 + 55 * sinpif(3 * at) +
         35 * cospif(11 * at) + noise(i) % 9;
}

// One thread adds, so nothing can go wrong.
__device__ int added(Reduce t) {
  int all = 0;
  for (int i = 0; i < t.n; ++i)
    all += t.values[i];
  return all;
}

// The values as hills, flooded up to their mean.
// Orange lies between that and the right mean.
__device__ uchar3 flood(Reduce t, Reduce right,
                        float along, float up) {
  float level = 220 * up;
  float mean = (float)*t.total / t.n;
  float should = (float)*right.total / t.n;
  bool is_wrong = *t.total != *right.total;
  bool is_land = level < t.values[int(along * t.n)];
  if (is_wrong && level > fminf(mean, should) - 1 &&
      level < fmaxf(mean, should) + 1)
    return is_land ? make_uchar3(245, 160, 48)
                   : make_uchar3(150, 96, 30);
  if (level < mean)
    return is_land ? make_uchar3(82, 199, 184)
                   : make_uchar3(38, 96, 100);
  return is_land ? make_uchar3(147, 156, 173)
                 : make_uchar3(16, 19, 25);
}
