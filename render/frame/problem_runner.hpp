#pragma once

#include "cuda/device/buffer.hpp"
#include "cuda/emulator/explore/problem.hpp"

namespace pixelrace {

/// Runs a task's launches on a GPU.
class ProblemRunner {
 public:
  explicit ProblemRunner(Backend& gpu) : gpu_(gpu) {}

  void upload(const emu::Problem& problem);
  /// On what was uploaded. Throws emu::KernelError.
  UserKernelResult run(const emu::Problem& problem);
  /// Into the problem's own arrays.
  void download(emu::Problem& problem);

 private:
  Backend& gpu_;
  Buffer<uint8_t> arena_{gpu_};
  std::vector<UserKernelCall::Buffer> buffers_;
};

}  // namespace pixelrace
