// Rewrites a 4K image in each of so many launches, to time a recording. A second argument adds a race.
//   pixelrace run --window benchmarks/frames.cu -- 1000
#include <cstdlib>

__global__ void draw(unsigned* pixels, int width, int frame, bool races) {
  __shared__ unsigned tile[16][16];
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  tile[threadIdx.y][threadIdx.x] = 0xFF000000 | (x + frame) % 256 | (y + frame) % 256 << 8;
  if (!races) __syncthreads();
  pixels[y * width + x] = tile[15 - threadIdx.y][threadIdx.x];
}

int main(int count, char** arguments) {
  const int width = 3840, height = 2160, frames = count > 1 ? std::atoi(arguments[1]) : 1;
  unsigned* pixels = nullptr;
  cudaMalloc(&pixels, width * height * sizeof(unsigned));
  for (int frame = 0; frame < frames; ++frame)
    draw<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(pixels, width, frame, count > 2);
  cudaDeviceSynchronize();
}
