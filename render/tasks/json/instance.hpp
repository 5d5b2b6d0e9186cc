// A task with its values filled in. Its own code, which makes the inputs, the reference and the picture,
// only ever runs on the machine.
#pragma once

#include "cuda/base/progress.hpp"
#include "cuda/emulator/explore/problem.hpp"
#include "render/tasks/definition.hpp"

namespace pixelrace::emu {

/// The task's own code does not compile, or fails. That is no verdict on a kernel.
struct BrokenTask : Error {
  using Error::Error;
};

class Instance {
 public:
  /// All of its members can throw BrokenTask.
  Instance(TaskPtr task, Setup setup, Progress& progress);

  const Setup& setup() const { return setup_; }
  /// The buffers as they start, in the order of their fields.
  const std::vector<Array>& arrays() const { return arrays_; }

  /// With no judge. Throws KernelError if the module lacks an entry point.
  Problem launches_of(const ModulePtr& module) const;
  /// With one, which must not outlive the instance.
  Problem problem_of(const ModulePtr& module, Progress& progress);

  struct Comparison {
    /// For each buffer, the elements that are wrong.
    std::vector<std::vector<uint32_t>> wrong;
    uint64_t wrong_count = 0, results = 0;
  };
  Comparison compare(std::span<const Region> ended, Progress& progress);

  /// With `marks`, the wrong elements of a buffer that is the picture stand out.
  void paint(std::span<const Region> ended, int width, const Comparison* marks, std::span<Rgba> pixels,
             Progress& progress);

 private:
  /// The struct, with these addresses for its buffers.
  std::vector<uint8_t> struct_with(std::span<const Word> addresses) const;
  /// Gives one of the task's own kernels a struct for each set of buffers, then `outputs`, then `numbers`.
  void run_own(const std::string& kernel, uint64_t threads,
               const std::vector<std::span<const Region>>& structs, const std::vector<Region>& outputs,
               const std::vector<int32_t>& numbers, Progress& progress);
  void make_reference(Progress& progress);
  Mistake describe(std::span<const Region> ended, const Comparison& found) const;

  TaskPtr task_;
  Setup setup_;
  std::vector<const Field*> buffers_;
  std::vector<Array> arrays_;
  /// These are made when first needed. A buffer that is no result stays as it starts.
  std::vector<Array> reference_;
  std::vector<std::vector<float>> tolerances_;
};

/// Throws KernelError unless it has the task's entry points, and each takes the task's struct.
void check_entry_points(const Task& task, const Module& module);

}  // namespace pixelrace::emu
