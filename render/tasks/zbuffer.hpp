// The inputs and the judge of the `zbuffer` task. The race lab also asks it about fragments of its own.
#pragma once

#include "render/tasks/checking.hpp"

namespace pixelrace {

struct ZbufferInput {
  std::vector<TaskFragment> fragments;
  int32_t pixels = 1;
  uint32_t block_threads = 32;

  Stepping as_stepping() const { return {to_text(fragments), pixels, block_threads}; }
};

/// The fragments have ties, depths from tiny to huge, black and white, and leave some pixels uncovered.
ZbufferInput random_fragments(uint32_t fragments, int32_t pixels, uint32_t block_threads);
TaskProblem zbuffer_problem(const emu::ModulePtr& module, const ZbufferInput& input);
/// Gives a pixel's depth and colour on the device of such a problem.
std::pair<float, Rgb> zbuffer_result(const emu::Device& device, size_t pixel);

}  // namespace pixelrace
