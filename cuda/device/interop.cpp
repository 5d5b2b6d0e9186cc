#include <cuda_gl_interop.h>

#include <array>

#include "cuda/device/gpu.hpp"
#include "cuda/device/runtime.hpp"

namespace pixelrace {
namespace {

class RegisteredBuffer final : public SharedBuffer {
 public:
  explicit RegisteredBuffer(unsigned gl_buffer) {
    check(cudaGraphicsGLRegisterBuffer(&resource_, gl_buffer, cudaGraphicsRegisterFlagsNone),
          "registering the pixel buffer");
  }
  RegisteredBuffer(const RegisteredBuffer&) = delete;
  RegisteredBuffer& operator=(const RegisteredBuffer&) = delete;
  ~RegisteredBuffer() override { cudaGraphicsUnregisterResource(resource_); }

  Rgba* map() override {
    check(cudaGraphicsMapResources(1, &resource_, kStream), "mapping the pixel buffer");
    void* pixels = nullptr;
    size_t bytes = 0;
    // The pointer may differ from one mapping to the next.
    check(cudaGraphicsResourceGetMappedPointer(&pixels, &bytes, resource_), "locating the pixel buffer");
    return static_cast<Rgba*>(pixels);
  }

  void unmap() override {
    check(cudaGraphicsUnmapResources(1, &resource_, kStream), "unmapping the pixel buffer");
  }

 private:
  cudaGraphicsResource_t resource_ = nullptr;
};

}  // namespace

std::string interop_problem() {
  unsigned count = 0;
  std::array<int, 8> devices{};
  const cudaError_t status = cudaGLGetDevices(&count, devices.data(), devices.size(), cudaGLDeviceListAll);
  cudaGetLastError();  // a failed probe must not fail the next launch
  if (status != cudaSuccess || count == 0) return "OpenGL is not running on a CUDA device";
  return devices[0] == 0 ? "" : "OpenGL and CUDA are on different GPUs";
}

std::unique_ptr<SharedBuffer> share_gl_buffer(unsigned gl_buffer) {
  return std::make_unique<RegisteredBuffer>(gl_buffer);
}

}  // namespace pixelrace
