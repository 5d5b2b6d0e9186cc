__device__ unsigned char grey(Ripple t, int i) {
  float dx = i % t.width - t.cx;
  float dy = i / t.width - t.cy;
  float d = sqrtf(dx * dx + dy * dy);
  float turns = d / t.wavelength - t.speed * t.time;
  return (cospif(2 * turns) + 1) * 127;
}
