#pragma once

#include "render/tasks/task.hpp"

namespace pixelrace {

/// Compiles kernels around the task's expressions, each with a thread for an element or a pixel:
///   start_NAME(t, out, count)   right_NAME(t, out, tolerance, count)   picture(t, right, out, count, width)
/// Throws BrokenTask.
emu::ModulePtr compile_own_code(const Task& task, const Progress& progress);

/// Gives the name of such a kernel, which no function of the task's can have.
std::string own_kernel(std::string_view role, std::string_view field = {});

/// Throws BrokenTask, which names the part of the task that the error's line belongs to.
[[noreturn]] void blame(const Task& task, const emu::KernelError& error);

}  // namespace pixelrace
