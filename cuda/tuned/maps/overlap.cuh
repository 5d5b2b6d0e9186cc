#pragma once

namespace pixelrace {

/// From Hopper on, a kernel may be started while the one before it ends. It calls this before it touches
/// memory, and lets the next one start in turn.
__device__ __forceinline__ void follow_the_last_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

}  // namespace pixelrace
