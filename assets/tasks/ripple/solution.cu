__global__ void draw(Ripple t) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= t.width || y >= t.height) return;
  float dx = x - t.cx, dy = y - t.cy;
  float d = sqrtf(dx * dx + dy * dy);
  float turns = d / t.wavelength - t.speed * t.time;
  float wave = cosf(6.2831853f * turns);
  t.image[y * t.width + x] = (wave + 1) * 127;
}
