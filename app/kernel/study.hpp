// Checking and stepping through the kernel that a scene studies, with its task or without one.
#pragma once

#include "cuda/emulator/checks/cost.hpp"
#include "cuda/emulator/report/report.hpp"
#include "render/scene/task_setup.hpp"

namespace pixelrace {

struct Checked {
  emu::Report report;
  /// The stepper's settings for its witness.
  std::optional<Stepping> witness;
  /// Of a task's kernel that is right.
  std::optional<emu::Cost> cost;
};

/// What is wrong with the kernel is a verdict. Throws UsageError for bad arguments, emu::BrokenTask and
/// emu::NoCompiler.
Checked check_kernel(const Scene& scene, Progress& progress);

/// Makes the scene's moves and, with `to_the_end`, all the rest. Throws if the kernel cannot be launched.
emu::Trace step_through(const Scene& scene, Progress& progress, bool to_the_end = false);

/// Opens the witness in the scene's stepper.
void show_witness(Scene& scene, const Stepping& witness);

}  // namespace pixelrace
