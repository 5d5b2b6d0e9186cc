#pragma once

#include "cuda/device/backend.hpp"
#include "cuda/device/runtime.hpp"
#include "cuda/os/helper.hpp"

namespace pixelrace {

/// Runs a user's kernel on the GPU, in a helper process that is started again after any failure.
class UserKernelRunner {
 public:
  explicit UserKernelRunner(const Stream& stream) : stream_(stream) {}

  struct Outcome : UserKernelResult {
    /// How long the GPU waited for the two processes to talk.
    double idle_ms;
  };
  /// Waits for the launches. Throws emu::KernelError if they fault or take too long.
  Outcome run(const UserKernelCall& call, const Progress& progress);
  Outcome run(const DrawFragments& draw, const Progress& progress);
  /// Call it before any memory is freed.
  void let_go_of(const void* allocation) noexcept;

 private:
  void prepare(const UserKernelCall& call, const Progress& progress);
  Message ask(const Message& question, const Progress& progress);

  const Stream& stream_;
  std::optional<Helper> helper_;
  /// The helper has loaded this module, and shares this allocation.
  Message loaded_;
  const void* allocation_ = nullptr;
};

}  // namespace pixelrace
