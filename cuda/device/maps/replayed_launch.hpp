#pragma once

#include <mutex>

#include "cuda/device/runtime.hpp"

namespace pixelrace {

/// A cooperative launch on one GPU's default stream, kept as a graph of one node. Giving that node new
/// arguments and replaying it is quicker than a launch. Replays of a graph wait for each other, so other
/// streams must not share it. Like the GPU's context, it lasts until the process ends.
class ReplayedLaunch : NonCopyable {
 public:
  /// Returns false if the GPU, or the share of it that the process has, cannot run all the blocks at once.
  bool run(const cudaKernelNodeParams& kernel);

 private:
  cudaError_t instantiate(const cudaKernelNodeParams& kernel);

  std::mutex mutex_;
  cudaGraphNode_t node_ = nullptr;
  cudaGraphExec_t replay_ = nullptr;
  bool is_refused_ = false;
};

}  // namespace pixelrace
