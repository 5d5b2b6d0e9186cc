#pragma once

#include "cuda/device/buffer.hpp"
#include "render/tasks/checking.hpp"

namespace pixelrace {

/// Runs a task's launches on a GPU.
class ProblemRunner {
 public:
  explicit ProblemRunner(Backend& gpu) : gpu_(gpu) {}

  void upload(TaskProblem& problem);
  /// Runs the launches on the buffers that were uploaded. Throws emu::KernelError.
  UserKernelResult run(const TaskProblem& problem);
  /// Copies the results into the problem's own buffers.
  void download(TaskProblem& problem);

 private:
  Backend& gpu_;
  Buffer<uint8_t> arena_{gpu_};
  std::vector<UserKernelCall::Buffer> buffers_;
};

}  // namespace pixelrace
