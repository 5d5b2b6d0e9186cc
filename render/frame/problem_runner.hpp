#pragma once

#include "cuda/device/buffer.hpp"
#include "render/tasks/checking.hpp"

namespace pixelrace {

/// Runs a task's launches on a GPU.
class ProblemRunner {
 public:
  explicit ProblemRunner(Backend& gpu) : gpu_(gpu) {}

  void upload(TaskProblem& problem);
  /// On what was uploaded. Throws emu::KernelError.
  UserKernelResult run(const TaskProblem& problem);
  /// Into the problem's own arrays.
  void download(TaskProblem& problem);

 private:
  Backend& gpu_;
  Buffer<uint8_t> arena_{gpu_};
  std::vector<UserKernelCall::Buffer> buffers_;
};

}  // namespace pixelrace
