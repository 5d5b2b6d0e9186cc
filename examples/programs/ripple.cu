// A ripple, with a thread for each pixel. The argument is the time in seconds.
//   pixelrace run ripple.cu -- 0.25 > ripple.pgm
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void draw_ripple(unsigned char* grey, int width, int height, float wavelength, float time) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const float distance = hypotf(x - width / 2.0F, y - height / 2.0F);
  grey[y * width + x] = lrintf(127 * (cospif(2 * (distance / wavelength - time)) + 1));
}

int main(int count, char** arguments) {
  const int width = 256, height = 192;
  const float time = count > 1 ? std::strtof(arguments[1], nullptr) : 0;
  unsigned char* grey = nullptr;
  cudaMalloc(&grey, width * height);
  const dim3 block(16, 16), grid((width + 15) / 16, (height + 15) / 16);
  draw_ripple<<<grid, block>>>(grey, width, height, 50, time);

  std::vector<unsigned char> image(width * height);
  cudaMemcpy(image.data(), grey, image.size(), cudaMemcpyDeviceToHost);
  cudaFree(grey);
  if (const cudaError_t error = cudaGetLastError()) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }

  std::printf("P5\n%d %d\n255\n", width, height);
  std::fwrite(image.data(), 1, image.size(), stdout);
}
