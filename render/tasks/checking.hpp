// From a request to a verdict, for any task.
#pragma once

#include "cuda/emulator/report/report.hpp"
#include "render/tasks/failing_case.hpp"
#include "render/tasks/request.hpp"

namespace pixelrace {

/// Reads the .npy file of an argument. The app supplies it, since the renderer opens no file.
using ReadArray = std::function<emu::Allocation(const std::string& file)>;

/// A request whose kernel has compiled.
struct Submission {
  const KernelRequest& request;
  emu::ModulePtr module;
  ReadArray read_array;
  Progress& progress;
};

/// A kernel's launches on one input of its task.
struct TaskProblem : emu::Problem {
  explicit TaskProblem(emu::ModulePtr kernels) : module(std::move(kernels)) {
    if (module != nullptr) device.load(module);
  }
  /// The task's buffers are allocated last, after the module's variables.
  std::span<emu::Allocation> buffers() { return device.allocations().last(pointers.size()); }

  emu::ModulePtr module;
  /// The types of the buffers belong to this module, if to any.
  emu::ModulePtr described;
  /// The address of each buffer stands at this offset in a launch's arguments.
  std::vector<size_t> pointers;
  /// Launches are rounded up to whole blocks, so there may be more threads than this.
  uint64_t busy_threads = 0;
  /// The input in a few words, such as "n=200, block=64".
  std::string input;
  /// Sets the results that a run has left beside the right ones. A problem has it if it has a judge.
  std::function<ResultGrid(const emu::Device&)> tabulate;
};

struct Checked {
  emu::Report report;
  /// These settings open the report's witness in the stepper.
  std::optional<Stepping> witness;
  /// The report is about this code.
  emu::Build build = emu::Build::kAsWritten;
};

/// Compiles, checks and, if the kernel is right, counts its cost. What is wrong with the kernel is a verdict.
/// Throws UsageError for bad arguments, BrokenTask and emu::NoCompiler.
Checked check_kernel(const KernelRequest& request, const ReadArray& read_array, Progress& progress);
/// Throws emu::KernelError if the kernel goes wrong on that workload, which is larger than the checked
/// inputs.
std::optional<emu::Cost> cost_of(const Task& task, const emu::ModulePtr& module, Progress& progress);
/// Gives `input` with the threads and the moves of the witness.
Stepping with_witness(Stepping input, const emu::Witness& witness);

/// Helps a task to check its inputs one after another, and keeps count of what was tried.
class Trials {
 public:
  /// Gives nothing if every schedule was right.
  std::optional<emu::Report> run(const TaskProblem& problem, const emu::SearchBudget& budget,
                                 Progress& progress);
  /// Gives the report once all have passed. `what` is what the task judges, such as "pixel".
  emu::Report passed(std::string_view what) const;

 private:
  struct Tally {
    uint64_t schedules = 0, inputs = 0, threads = 0;
    std::string text() const;
  };

  emu::Report whole_;
  Tally covered_, sampled_;
};

}  // namespace pixelrace
