// Gives a kernel's parameters the values that the user typed for them.
#pragma once

#include "render/tasks/checking.hpp"

namespace pixelrace {

/// Returns the bytes of the launch's arguments, and adds their buffers to the problem. `program` must be
/// compiled as written, for its types. Throws UsageError if the list cannot be read or is too large, and
/// emu::KernelError if it does not suit the parameters. Both name those.
std::vector<uint8_t> bind_arguments(const emu::Program& program, const Submission& kernel,
                                    TaskProblem& problem);

}  // namespace pixelrace
