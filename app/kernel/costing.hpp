// What a right kernel costs. A null task is zbuffer.
#pragma once

#include "cuda/device/backend.hpp"
#include "cuda/emulator/course/task.hpp"
#include "cuda/emulator/warps/cost.hpp"

namespace pixelrace {

/// On the task's own values, which are larger than those of its checks. Throws ptx::KernelError if the
/// kernel goes wrong there.
ptx::Cost cost_of(const ptx::TaskPtr& task, const ptx::ModulePtr& module, Progress& progress);

/// The median of a few runs on the task's timed input. Throws ptx::KernelError.
double milliseconds_of(const ptx::TaskPtr& task, const ptx::ModulePtr& module, Backend& gpu);

}  // namespace pixelrace
