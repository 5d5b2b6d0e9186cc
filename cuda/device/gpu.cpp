#include "cuda/device/gpu.hpp"

#include <cuda_gl_interop.h>

#include <array>
#include <atomic>
#include <optional>

#include "cuda/device/runtime.hpp"

namespace pixelrace {
namespace {

std::atomic<int> preferred_device{0};

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

GpuInfo grade(GpuInfo info, int device) {
  info.device = device;
  try {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "looking at a GPU");
    info.name = properties.name;
    info.capability = std::to_string(properties.major) + "." + std::to_string(properties.minor);
    if (properties.major * 10 + properties.minor < 75) throw Error("the card is older than Turing (7.5)");
    run_probe(Stream(device));
    check(cudaMemGetInfo(&info.free_bytes, &info.total_bytes), "asking for the free memory");
  } catch (const Error& error) {
    info.problem = error.what();
  }
  return info;
}

std::optional<int> device_of_screen() {
  unsigned count = 0;
  std::array<int, 8> devices{};
  const cudaError_t status = cudaGLGetDevices(&count, devices.data(), devices.size(), cudaGLDeviceListAll);
  cudaGetLastError();  // a failed question must not fail the next launch
  return status == cudaSuccess && count > 0 ? std::optional(devices[0]) : std::nullopt;
}

class RegisteredBuffer final : public SharedBuffer {
 public:
  RegisteredBuffer(int device, unsigned gl_buffer) : stream_(device) {
    check(cudaGraphicsGLRegisterBuffer(&resource_, gl_buffer, cudaGraphicsRegisterFlagsNone),
          "registering the pixel buffer");
  }
  ~RegisteredBuffer() override {
    cudaGraphicsUnregisterResource(resource_);
    cudaGetLastError();  // as above
  }

  Rgba* map() override {
    constexpr const char* kDoing = "mapping the pixel buffer";
    check(cudaGraphicsMapResources(1, &resource_, stream_.use()), kDoing);
    stream_.wait(kDoing);  // the kernels run on another stream
    void* pixels = nullptr;
    size_t bytes = 0;
    // The pointer may differ from one mapping to the next.
    check(cudaGraphicsResourceGetMappedPointer(&pixels, &bytes, resource_), "locating the pixel buffer");
    return static_cast<Rgba*>(pixels);
  }

  void unmap() override {
    check(cudaGraphicsUnmapResources(1, &resource_, stream_.use()), "unmapping the pixel buffer");
  }

 private:
  Stream stream_;
  cudaGraphicsResource_t resource_ = nullptr;
};

}  // namespace

GpuInfo query_gpu() {
  GpuInfo info{.built_with_cuda = true, .runtime_version = version_text(CUDART_VERSION)};
  int driver = 0, count = 0;
  try {
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
      throw Error("no NVIDIA driver is installed");
    info.driver_version = version_text(driver);
    check(cudaGetDeviceCount(&count), "looking for a GPU");
  } catch (const Error& error) {
    cudaGetLastError();
    info.problem = error.what();
    return info;
  }
  GpuInfo preferred = grade(info, preferred_device);
  for (int device = 0; device < count && !preferred.problem.empty(); ++device) {
    if (device == preferred.device) continue;
    if (GpuInfo other = grade(info, device); other.problem.empty()) return other;
  }
  return preferred;
}

GpuInfo usable_gpu() {
  GpuInfo gpu = query_gpu();
  if (gpu.name.empty()) throw NoDeviceError(gpu.problem);
  if (!gpu.problem.empty()) throw DeviceError(gpu.name + ": " + gpu.problem);
  return gpu;
}

void prefer_gpu_of_screen() { preferred_device = device_of_screen().value_or(0); }

std::shared_ptr<void> allocate_pinned(size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
  return {memory, cudaFreeHost};
}

std::string interop_problem(int device) {
  const std::optional<int> screen = device_of_screen();
  if (!screen) return "OpenGL is not running on a CUDA device";
  return screen == device ? "" : "OpenGL and CUDA are on different GPUs";
}

std::unique_ptr<SharedBuffer> share_gl_buffer(int device, unsigned gl_buffer) {
  return std::make_unique<RegisteredBuffer>(device, gl_buffer);
}

}  // namespace pixelrace
