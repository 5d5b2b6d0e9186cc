// A Z-buffer with a race: each thread keeps its point's depth if that is the nearest on its pixel so far.
//   pixelrace run zbuffer.cu
//   pixelrace run zbuffer.cu -DATOMIC     # the mend
#include <algorithm>
#include <cstdio>
#include <vector>

struct Point {
  int x, y, z;
};

__global__ void draw_points(const Point* points, int count, int* depth, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const int pixel = points[i].y * width + points[i].x, z = points[i].z;
#ifdef ATOMIC
  atomicMin(&depth[pixel], z);
#else
  if (z < depth[pixel]) depth[pixel] = z;
#endif
}

int main() {
  const int width = 32, height = 24, count = 10000, far = 1000;
  // Four points in a row fall on one pixel, as neighbours in a scan do.
  std::vector<Point> points(count);
  for (int i = 0; i < count; ++i) points[i] = {i / 4 % width, i / 4 / width % height, i * 37 % 991};

  Point* points_on_card = nullptr;
  int* depth_on_card = nullptr;
  std::vector<int> depth(width * height, far), right = depth;
  cudaMalloc(&points_on_card, count * sizeof(Point));
  cudaMalloc(&depth_on_card, depth.size() * sizeof(int));
  cudaMemcpy(points_on_card, points.data(), count * sizeof(Point), cudaMemcpyHostToDevice);
  cudaMemcpy(depth_on_card, depth.data(), depth.size() * sizeof(int), cudaMemcpyHostToDevice);
  draw_points<<<(count + 255) / 256, 256>>>(points_on_card, count, depth_on_card, width);
  cudaMemcpy(depth.data(), depth_on_card, depth.size() * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(points_on_card);
  cudaFree(depth_on_card);
  if (const cudaError_t error = cudaGetLastError()) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }

  for (const Point& p : points) right[p.y * width + p.x] = std::min(right[p.y * width + p.x], p.z);
  int wrong = 0;
  for (int pixel = 0; pixel < width * height; ++pixel) wrong += depth[pixel] != right[pixel] ? 1 : 0;
  std::printf("%d of %d pixels are wrong\n", wrong, width * height);
}
