#pragma once

#include "cuda/emulator/warps/warp_executor.hpp"
#include "render/core/image.hpp"
#include "render/frame/problem_runner.hpp"
#include "render/scene/scene.hpp"
#include "render/tasks/json/instance.hpp"

namespace pixelrace {

/// How a picture's results compare with the task's reference.
struct TaskTally {
  uint64_t results, wrong;
};

/// Runs the scene's kernel on its task, and paints the task's picture of the results.
class TaskDrawer {
 public:
  explicit TaskDrawer(Backend& backend) : backend_(backend), gpu_(backend) {}

  struct Drawn {
    bool simulated = false;
    /// A large picture is compared only when asked, since the reference runs on the emulator.
    std::optional<TaskTally> tally;
    std::string printed;
    std::array<float, 2> ends_of_axes{};
  };
  /// `pixels` is in the back end's memory. Without a module, it paints the buffers as they start. Throws
  /// emu::KernelError.
  Drawn draw(const Scene& scene, const emu::ModulePtr& module, Size size, bool compares, Rgba* pixels);
  /// Gives the picture that a right kernel would have drawn in place of the last one.
  Image target(const Scene& scene, Size size);

 private:
  /// Returns what the kernel printed.
  std::string run(TaskProblem& problem, bool is_emulated, uint64_t seed);

  Backend& backend_;
  ProblemRunner gpu_;
  emu::WarpExecutor executor_;
  TaskPtr task_ = zbuffer_task();
  std::optional<TaskInstance> instance_;
  std::vector<Rgba> painted_;
};

}  // namespace pixelrace
