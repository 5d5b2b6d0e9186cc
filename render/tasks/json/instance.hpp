// A task from JSON with its values filled in. The task's own code, which makes the inputs, the reference and
// the picture, only ever runs on the emulator.
#pragma once

#include "render/tasks/checking.hpp"
#include "render/tasks/task.hpp"

namespace pixelrace {

/// Every member can throw BrokenTask. A `device` is that of launches_of(), after its launches have run.
class TaskInstance {
 public:
  /// The task must outlive the instance.
  TaskInstance(const Task& task, TaskSetup setup, Progress& progress);

  const TaskSetup& setup() const { return setup_; }
  /// The problem has no judge, and with a null module it has no launches. Throws emu::KernelError if the
  /// module lacks an entry point.
  TaskProblem launches_of(const emu::ModulePtr& module) const;
  /// Works out the right results, unless it has done so already.
  void make_reference(Progress& progress);

  struct Comparison {
    /// For each buffer, the elements that are wrong.
    std::vector<std::vector<uint32_t>> wrong;
    uint64_t wrong_count = 0, results = 0;
  };
  Comparison compare(const emu::Device& device, Progress& progress);
  std::optional<emu::Mistake> judge(const emu::Device& device, Progress& progress);
  ResultGrid tabulate(const emu::Device& device, Progress& progress);
  /// With `marks`, the wrong elements of a buffer that is the picture stand out.
  void paint(emu::Device& device, int width, const Comparison* marks, std::span<Rgba> pixels,
             Progress& progress);
  /// Paints what a right kernel would.
  void paint_reference(int width, std::span<Rgba> pixels, Progress& progress);
  /// Gives the values at the picture's right edge and at its top, if it has axes.
  std::array<float, 2> ends_of_axes(Progress& progress);

 private:
  using Buffers = std::span<emu::Allocation>;

  void paint(Buffers ended, int width, const Comparison* marks, std::span<Rgba> pixels, Progress& progress);
  /// Gives the bytes of the task's struct, with these addresses for its buffers.
  std::vector<uint8_t> struct_with(std::span<const emu::Word> addresses) const;
  /// Launches one of the task's own kernels with a struct for each set of buffers, then `outputs`, then
  /// `numbers`.
  void run_own(const std::string& kernel, uint64_t threads, const std::vector<Buffers>& structs,
               const std::vector<emu::Allocation>& outputs, const std::vector<int32_t>& numbers,
               Progress& progress);

  const Task& task_;
  const TaskDefinition& definition_;
  TaskSetup setup_;
  /// These are the fields that are buffers, and the buffers as they start.
  std::vector<const TaskField*> fields_;
  std::vector<emu::Allocation> buffers_;
  /// In the reference, a buffer that is no result stays as it starts.
  std::vector<emu::Allocation> reference_;
  std::vector<std::vector<float>> tolerances_;
};

/// Compiles kernels around the task's expressions, each with a thread for an element or a pixel:
///   start_NAME(t, out, count)   right_NAME(t, out, tolerance, count)   picture(t, right, out, count, width)
///   axes(t, out, count)
/// Throws BrokenTask.
emu::ModulePtr compile_own_code(const Task& task, const Progress& progress);

/// Gives the name of such a kernel, which no function of the task's can have.
std::string own_kernel(std::string_view role, std::string_view field = {});

/// Throws BrokenTask, which names the part of the task that the error's line belongs to.
[[noreturn]] void blame(const Task& task, const emu::KernelError& error);

}  // namespace pixelrace
