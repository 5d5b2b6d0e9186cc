#pragma once

#include "cuda/device/buffer.hpp"
#include "cuda/emulator/explore/problem.hpp"

namespace pixelrace {

/// Runs a task's launches on a GPU.
class ProblemRunner {
 public:
  explicit ProblemRunner(Backend& gpu) : gpu_(gpu) {}

  void upload(const ptx::Problem& problem);
  /// On what was uploaded. Throws ptx::KernelError.
  GuestOutcome run(const ptx::Problem& problem);
  /// Into the problem's own arrays.
  void download(ptx::Problem& problem);

 private:
  Backend& gpu_;
  Buffer<uint8_t> arena_{gpu_};
  std::vector<GuestCall::Buffer> buffers_;
};

}  // namespace pixelrace
