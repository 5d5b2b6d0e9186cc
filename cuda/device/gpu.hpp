// The way in to CUDA for code that is built without it.
#pragma once

#include <memory>
#include <string>

#include "cuda/device/backend.hpp"
#include "cuda/device/packer.hpp"

namespace pixelrace {

struct GpuInfo {
  bool built_with_cuda = false;
  /// Why there is no usable GPU; empty if there is one.
  std::string problem;
  /// Empty if there is none at all.
  std::string name;
  /// CUDA's number for it.
  int device = 0;
  std::string capability;
  std::string driver_version;
  std::string runtime_version;
  size_t free_bytes = 0;
  size_t total_bytes = 0;
};

/// The GPU that back ends use: the first to run a kernel, beginning with the preferred one.
GpuInfo query_gpu();
/// The same, but throws DeviceError if there is a problem.
GpuInfo usable_gpu();

/// Prefers the GPU of the current OpenGL context from now on, since only that one has interop.
void prefer_gpu_of_screen();

/// Throws DeviceError, with the reason, where there is no usable GPU.
std::unique_ptr<Backend> make_cuda_backend();

/// The same for a packer, which has a stream of its own.
std::unique_ptr<Packer> make_cuda_packer();

/// Page-locked host memory, which the GPU copies into at full speed.
std::shared_ptr<void> allocate_pinned(size_t bytes);

/// Why a GPU cannot share buffers with the current OpenGL context; empty if it can.
std::string interop_problem(int device);

/// An OpenGL buffer that CUDA writes into. Destroy it before the buffer is resized or its context goes.
class SharedBuffer : NonCopyable {
 public:
  virtual ~SharedBuffer() = default;
  /// OpenGL must leave the buffer alone until unmap(), and the work on it must have finished by then.
  virtual Rgba* map() = 0;
  virtual void unmap() = 0;
};

std::unique_ptr<SharedBuffer> share_gl_buffer(int device, unsigned gl_buffer);

}  // namespace pixelrace
