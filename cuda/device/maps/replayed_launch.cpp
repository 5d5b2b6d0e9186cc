#include "cuda/device/maps/replayed_launch.hpp"

namespace pixelrace {

cudaError_t ReplayedLaunch::instantiate(const cudaKernelNodeParams& kernel) {
  const cudaLaunchAttributeValue together{.cooperative = 1};
  cudaGraph_t graph = nullptr;
  cudaError_t status = cudaGraphCreate(&graph, 0);
  if (status == cudaSuccess) status = cudaGraphAddKernelNode(&node_, graph, nullptr, 0, &kernel);
  if (status == cudaSuccess)
    status = cudaGraphKernelNodeSetAttribute(node_, cudaLaunchAttributeCooperative, &together);
  return status == cudaSuccess ? cudaGraphInstantiateWithFlags(&replay_, graph, 0) : status;
}

bool ReplayedLaunch::run(const cudaKernelNodeParams& kernel) {
  const std::lock_guard lock(mutex_);
  if (is_refused_) return false;
  cudaError_t status =
      replay_ == nullptr ? instantiate(kernel) : cudaGraphExecKernelNodeSetParams(replay_, node_, &kernel);
  if (status == cudaSuccess) status = cudaGraphLaunch(replay_, nullptr);
  is_refused_ = status == cudaErrorCooperativeLaunchTooLarge || status == cudaErrorNotSupported;
  if (is_refused_) {
    cudaGetLastError();  // or the next launch would report it
    return false;
  }
  check(status, "launching a kernel");
  return true;
}

}  // namespace pixelrace
