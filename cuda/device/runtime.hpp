#pragma once

#include <cuda_runtime.h>

#include <string>

#include "cuda/base/error.hpp"

namespace pixelrace {

/// Kernels, copies and interop all go on this stream, in order.
inline const cudaStream_t kStream = cudaStreamLegacy;

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  const std::string message = std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw DeviceMemoryError(message);
  throw Error(message);
}

}  // namespace pixelrace
