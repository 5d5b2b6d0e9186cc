// A vertical blur through shared memory.
// It lacks a barrier: the stripes are that race.
//   pixelrace run --window blur.cu
#include <cstdio>
#include <vector>

constexpr int kSide = 8;

__global__ void blur(const uchar3* photo, uchar3* blurred, int width, int height) {
  __shared__ uchar3 tile[kSide][kSide];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int x = blockIdx.x * kSide + tx;
  const int y = blockIdx.y * kSide + ty;
  tile[ty][tx] = photo[y * width + x];
  // __syncthreads();
  int red = 0, green = 0, blue = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    uchar3 near;
    if (ty + dy >= 0 && ty + dy < kSide) {
      near = tile[ty + dy][tx];
    } else {
      near = photo[min(max(y + dy, 0), height - 1) * width + x];
    }
    red += near.x, green += near.y, blue += near.z;
  }
  blurred[y * width + x] = make_uchar3(red / 3, green / 3, blue / 3);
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
