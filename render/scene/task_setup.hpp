#pragma once

#include "render/scene/scene.hpp"

namespace pixelrace {

/// What the scene's task is given for a picture of this size. The line and the ripple lend it their own
/// settings. Throws UsageError.
ptx::Setup setup_of(const Scene& scene, Size size);

/// What the stepper runs it on: the scene's choice, or else the task's first check.
ptx::Setup stepped_setup_of(const Scene& scene);

}  // namespace pixelrace
