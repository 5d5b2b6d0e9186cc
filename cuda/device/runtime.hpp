#pragma once

#include <cuda_runtime.h>

#include <string>

#include "cuda/base/basics.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

/// What a user can do about an error, for those that are not this program's fault.
inline const char* advice_for(cudaError_t status) {
  switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorNoKernelImageForDevice:
      return " (update the NVIDIA driver, or build with a CUDA toolkit that suits it and this card)";
    case cudaErrorLaunchTimeout:
      return " (the display's watchdog stopped it; the GPU works again after a restart of Pixelrace)";
    default:
      return "";
  }
}

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  const std::string message = "CUDA failed with error " + std::to_string(status) + " while " + doing + ": " +
                              cudaGetErrorString(status) + advice_for(status);
  if (status == cudaErrorMemoryAllocation) throw DeviceMemoryError(message);
  throw DeviceError(message);
}

/// A queue of work on one GPU, which waits for no other queue. Any thread may use it.
class Stream : NonCopyable {
 public:
  explicit Stream(int device) : device_(device) {
    select_device();
    check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "creating a stream");
  }
  ~Stream() { cudaStreamDestroy(handle_); }

  int device() const { return device_; }
  /// CUDA keeps a current device for each thread.
  void select_device() const { check(cudaSetDevice(device_), "choosing the GPU"); }

  cudaStream_t use() const {
    select_device();
    return handle_;
  }
  void wait(const char* doing) const { check(cudaStreamSynchronize(use()), doing); }

 private:
  int device_;
  cudaStream_t handle_ = nullptr;
};

/// Runs an empty kernel. Only that shows whether the driver takes this build's code for this card.
void run_probe(const Stream& stream);

}  // namespace pixelrace
