#include "cuda/device/maps/cuda_mapper.hpp"
#include "cuda/device/spatial_sort.cuh"
#include "cuda/tuned/overlap.cuh"

namespace pixelrace {
namespace {

template <class Pass>
__global__ void __launch_bounds__(256) map_kernel(const __grid_constant__ Pass pass) {
  follow_the_last_kernel();
  const size_t index = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < pass.count) pass(index);
}

struct ArgumentBytes {
  uint8_t bytes[4000];
};

__global__ void copy_argument(const __grid_constant__ ArgumentBytes argument, uint8_t* to, uint32_t count) {
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) to[i] = argument.bytes[i];
}

}  // namespace

void CudaMapper::run(const MapPass& pass) {
  const auto launch = [&](const auto& each) {
    if (each.count > 0) map_kernel<<<blocks_for(each.count, 256), 256, 0, stream_>>>(each);
  };
  std::visit(launch, pass);
  check(cudaGetLastError(), "launching a kernel");
}

void CudaMapper::upload(void* to, const void* from, size_t bytes) {
  constexpr const char* kDoing = "copying to the GPU";
  if (bytes > 64 * sizeof(ArgumentBytes)) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_), kDoing);
    return finish();
  }
  // Cameras go as kernels' arguments. Unlike a copy, that never waits, and a CUDA graph keeps the values.
  for (size_t done = 0; done < bytes; done += sizeof(ArgumentBytes)) {
    ArgumentBytes argument;
    const size_t count = lesser(bytes - done, sizeof argument);
    memcpy(argument.bytes, static_cast<const uint8_t*>(from) + done, count);
    copy_argument<<<1, 512, 0, stream_>>>(argument, static_cast<uint8_t*>(to) + done, count);
  }
  check(cudaGetLastError(), kDoing);
}

MapperMemory CudaMapper::spatial_order(const Point* points, uint32_t count) {
  const MapperMemory orders[2]{scratch(size_t{count} * 4), scratch(size_t{count} * 4)};
  const MapperMemory keys = scratch(size_t{count} * 16), counter = scratch(4);
  const MapperMemory parts = scratch(blocks_for(count, kLeafPoints) * sizeof(Part));
  cub::DoubleBuffer<uint64_t> key_pair(as<uint64_t>(keys), as<uint64_t>(keys) + count);
  cub::DoubleBuffer<uint32_t> order_pair(as<uint32_t>(orders[0]), as<uint32_t>(orders[1]));
  size_t sorting_bytes = 0;
  check(cub::DeviceRadixSort::SortPairs(nullptr, sorting_bytes, key_pair, order_pair, count),
        "sorting points");
  const MapperMemory sorting = scratch(sorting_bytes);
  const auto read_counter = [&] {
    uint32_t value = 0;
    check(cudaGetLastError(), "sorting points");
    download(&value, counter.get(), sizeof value);
    return value;
  };
  sort_spatially(points, count, {1, 1, 1}, as<Part>(parts), as<uint32_t>(counter), key_pair, order_pair,
                 sorting.get(), sorting_bytes, stream_, read_counter);
  return orders[order_pair.selector];
}

}  // namespace pixelrace
