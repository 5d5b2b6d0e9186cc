#include "cuda/device/gpu.hpp"

#include "cuda/device/runtime.hpp"

namespace pixelrace {
namespace {

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace

GpuInfo query_gpu() {
  GpuInfo info{.built_with_cuda = true, .runtime_version = version_text(CUDART_VERSION)};
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    cudaGetLastError();
    info.problem = "no NVIDIA driver is installed";
    return info;
  }
  info.driver_version = version_text(driver);
  try {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0), "looking for a GPU");
    info.name = properties.name;
    info.capability = std::to_string(properties.major) + "." + std::to_string(properties.minor);
    if (properties.major * 10 + properties.minor < 75) throw Error(info.name + " is older than Turing (7.5)");
    check(cudaMemGetInfo(&info.free_bytes, &info.total_bytes), "starting the GPU");
  } catch (const Error& error) {
    info.problem = error.what();
  }
  return info;
}

std::shared_ptr<void> allocate_pinned(size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
  return {memory, cudaFreeHost};
}

}  // namespace pixelrace
