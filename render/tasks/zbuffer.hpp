#pragma once

#include "cuda/emulator/report/report.hpp"
#include "cuda/kernels/depth/launches.hpp"

namespace pixelrace::emu::zbuffer {

struct Checked {
  Report report;
  /// On which it went wrong.
  std::optional<Input> input;
};

/// With ties, depths from tiny to huge, black and white, and pixels that nothing covers.
Input crowd(uint32_t fragments, int32_t pixels, uint32_t block_threads);

/// Tries inputs from the smallest up, and stops at the first that some schedule breaks.
Checked check(const ModulePtr& module, Progress& progress);

}  // namespace pixelrace::emu::zbuffer
