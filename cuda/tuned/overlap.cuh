// From Hopper on, a kernel may be started while the one before it ends.
#pragma once

namespace pixelrace {

/// A kernel calls this before it touches memory. It lets the next one start in turn.
__device__ __forceinline__ void follow_the_last_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

}  // namespace pixelrace
