#pragma once

#include "cuda/emulator/explore/problem.hpp"
#include "cuda/emulator/warps/warp_executor.hpp"

namespace pixelrace::emu {

/// Runs one schedule on the warp machine, and leaves the results in the problem's own arrays. Throws
/// KernelError.
void run_fast(Problem& problem, WarpExecutor& machine, uint64_t seed, Progress& progress);

/// For a judge, after such a run.
std::vector<Region> regions_of(std::vector<Array>& arrays);

}  // namespace pixelrace::emu
