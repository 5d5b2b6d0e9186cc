// From Hopper on, a kernel may be started while the one before it ends.
#pragma once

#include "cuda/device/runtime.hpp"

namespace pixelrace {

/// A kernel calls this before it touches memory. It lets the next one start in turn.
__device__ __forceinline__ void follow_the_last_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Whether the current GPU runs a build of the kernel in which that call does something.
template <class Kernel>
bool can_overlap(Kernel kernel) {
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, kernel), "loading the kernels");
  return compiled.ptxVersion >= 90;
}

/// Only a kernel that can_overlap may be launched as one that `overlaps`.
template <class Kernel, class... Arguments>
void launch(bool overlaps, cudaStream_t stream, Kernel kernel, dim3 blocks, unsigned threads,
            const Arguments&... arguments) {
  cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks, threads, 0, stream, &overlap, overlaps ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

}  // namespace pixelrace
