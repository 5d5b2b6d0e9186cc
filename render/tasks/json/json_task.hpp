#pragma once

#include "cuda/emulator/report/report.hpp"
#include "render/tasks/definition.hpp"

namespace pixelrace::emu {

struct TaskChecked {
  Report report;
  /// On which it went wrong.
  std::string setup;
};

/// Tries the task's checks in their order, and stops at the first that some schedule breaks. Throws
/// BrokenTask, and KernelError if an entry point is missing.
TaskChecked check(const TaskPtr& task, const ModulePtr& module, Progress& progress);

}  // namespace pixelrace::emu
