// A blur through a tile in shared memory. It lacks a barrier, and the stripes in its picture are that race.
//   pixelrace run --window blur.cu
#include <cstdio>
#include <vector>

constexpr int kSide = 16, kRadius = 2, kTile = kSide + 2 * kRadius;

__global__ void blur(const uchar3* photo, uchar3* blurred, int width, int height) {
  __shared__ uchar3 tile[kTile][kTile];
  const int left = blockIdx.x * kSide, top = blockIdx.y * kSide;
  for (int i = threadIdx.y * kSide + threadIdx.x; i < kTile * kTile; i += kSide * kSide) {
    const int x = min(max(left + i % kTile - kRadius, 0), width - 1);
    const int y = min(max(top + i / kTile - kRadius, 0), height - 1);
    tile[i / kTile][i % kTile] = photo[y * width + x];
  }
  // __syncthreads();
  int red = 0, green = 0, blue = 0, count = 0;
  for (int dy = 0; dy <= 2 * kRadius; ++dy) {
    for (int dx = 0; dx <= 2 * kRadius; ++dx, ++count) {
      const uchar3 near = tile[threadIdx.y + dy][threadIdx.x + dx];
      red += near.x, green += near.y, blue += near.z;
    }
  }
  const int x = left + threadIdx.x, y = top + threadIdx.y;
  blurred[y * width + x] = make_uchar3(red / count, green / count, blue / count);
}

int main() {
  const int width = 256, height = 192;
  std::vector<uchar3> image(width * height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const bool is_sun = hypotf(x - 176, y - 60)<30, is_hill = y> 130 + 18 * sinf(x / 30.0F);
      image[y * width + x] = is_hill  ? make_uchar3(40, 250 - y / 2, 90)
                             : is_sun ? make_uchar3(255, 244, 214)
                                      : make_uchar3(70 + y / 2, 130 + y / 2, 220);
    }
  }
  const size_t bytes = image.size() * sizeof(uchar3);
  uchar3 *photo = nullptr, *blurred = nullptr;
  cudaMalloc(&photo, bytes);
  cudaMalloc(&blurred, bytes);
  cudaMemcpy(photo, image.data(), bytes, cudaMemcpyHostToDevice);
  blur<<<dim3(width / kSide, height / kSide), dim3(kSide, kSide)>>>(photo, blurred, width, height);
  cudaMemcpy(image.data(), blurred, bytes, cudaMemcpyDeviceToHost);
  std::printf("The first pixel is %d, %d, %d.\n", image[0].x, image[0].y, image[0].z);
  cudaFree(photo);
  cudaFree(blurred);
}
