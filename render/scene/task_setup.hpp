#pragma once

#include "cuda/emulator/compiler/compiler.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// Null for zbuffer, and where there is no task.
inline emu::TaskPtr studied_task(const Scene& scene) {
  return scene.draws_task() ? scene.kernel.task : emu::TaskPtr();
}

inline bool has_pixel_threads(const Scene& scene) {
  return scene.draws_task() && scene.kernel.task->covers_the_picture();
}

/// A null task is zbuffer. Throws as emu::compile does.
emu::Compiled compile_for(const emu::TaskPtr& task, const std::string& text, const Progress& progress);

/// What the scene's task is given for a picture of this size. The line and the ripple lend it their own
/// settings. Throws UsageError.
emu::Setup setup_of(const Scene& scene, Size size);

/// What the stepper runs it on: the scene's choice, or else the task's first check.
emu::Setup stepped_setup_of(const Scene& scene);

}  // namespace pixelrace
