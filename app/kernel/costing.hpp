// What a right kernel costs. A null task is zbuffer.
#pragma once

#include "cuda/device/backend.hpp"
#include "cuda/emulator/checks/cost.hpp"
#include "render/tasks/definition.hpp"

namespace pixelrace {

/// On the task's own values, which are larger than those of its checks. Throws emu::KernelError if the
/// kernel goes wrong there.
emu::Cost cost_of(const emu::TaskPtr& task, const emu::ModulePtr& module, Progress& progress);

/// The median of a few runs on the task's timed input. Throws emu::KernelError.
double milliseconds_of(const emu::TaskPtr& task, const emu::ModulePtr& module, Backend& gpu);

}  // namespace pixelrace
