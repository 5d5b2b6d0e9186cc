#pragma once

#include "cuda/device/buffer.hpp"
#include "render/tasks/checking.hpp"

namespace pixelrace {

/// Runs a task's launches on a GPU.
class ProblemRunner {
 public:
  explicit ProblemRunner(Backend& gpu) : gpu_(gpu) {}

  void upload(TaskProblem& problem) {
    buffers_.clear();
    size_t bytes = 0;
    for (const emu::Allocation& array : problem.buffers()) {
      buffers_.push_back(
          {bytes, array.storage.size(), problem.pointers.at(buffers_.size()), array.is_read_only});
      bytes += padded_buffer_bytes(array.storage.size());
    }
    uint8_t* arena = arena_.reserve(emu::rounded_up(bytes, kIpcPageBytes));
    for (size_t i = 0; i < buffers_.size(); ++i)
      gpu_.upload(arena + buffers_[i].offset, problem.buffers()[i].storage.data(), buffers_[i].bytes);
  }
  /// Runs the launches on the buffers that were uploaded. Throws emu::KernelError.
  UserKernelResult run(const TaskProblem& problem) {
    return gpu_.run_user_kernel({problem.module.get(), arena_.data(), buffers_,
                                 problem.device.launches().data(), problem.device.launches().size()});
  }
  /// Copies the results into the problem's own buffers.
  void download(TaskProblem& problem) {
    for (size_t i = 0; i < buffers_.size(); ++i) {
      if (!buffers_[i].is_read_only)
        gpu_.download(problem.buffers()[i].storage.data(), arena_.data() + buffers_[i].offset,
                      buffers_[i].bytes);
    }
  }

 private:
  Backend& gpu_;
  Buffer<uint8_t> arena_{gpu_};
  std::vector<UserKernelCall::Buffer> buffers_;
};

}  // namespace pixelrace
