// A line, with a thread for each pixel.
//   pixelrace run line.cu > line.pbm
#include <cstdio>
#include <vector>

__global__ void draw_line(bool* lit, int width, int height, int2 from, int2 to) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  // The cross product is the pixel's distance from the line, times the line's length.
  const int dx = to.x - from.x, dy = to.y - from.y;
  const int cross = (x - from.x) * dy - (y - from.y) * dx;
  const bool is_between =
      x >= min(from.x, to.x) && x <= max(from.x, to.x) && y >= min(from.y, to.y) && y <= max(from.y, to.y);
  // Every pixel is written, also the dark ones. Try returning early for those.
  lit[y * width + x] = is_between && 2 * abs(cross) <= max(abs(dx), abs(dy));
}

int main() {
  const int width = 100, height = 50;
  bool* lit = nullptr;
  cudaMalloc(&lit, width * height);
  const dim3 block(16, 16), grid((width + 15) / 16, (height + 15) / 16);
  draw_line<<<grid, block>>>(lit, width, height, {20, 10}, {81, 40});

  std::vector<char> image(width * height);
  cudaMemcpy(image.data(), lit, image.size(), cudaMemcpyDeviceToHost);
  cudaFree(lit);
  if (const cudaError_t error = cudaGetLastError()) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }

  std::printf("P1\n%d %d\n", width, height);
  for (int i = 0; i < width * height; ++i) std::printf("%d%c", image[i], (i + 1) % width == 0 ? '\n' : ' ');
}
