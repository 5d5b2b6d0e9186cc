// Repeats in the stepper what some threads did in the WarpExecutor.
#pragma once

#include "cuda/emulator/explore/stepper.hpp"
#include "cuda/emulator/warps/multiprocessor.hpp"

namespace pixelrace::emu {

/// `trace` has a list for each launch, in the stepper's thread numbers. The stepper then runs to the end.
void replay(Stepper& stepper, std::span<const std::vector<TracedAccess>> trace);

}  // namespace pixelrace::emu
