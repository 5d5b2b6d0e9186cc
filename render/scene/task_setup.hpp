#pragma once

#include "render/scene/scene.hpp"

namespace pixelrace {

/// What the scene's task is given for a picture of this size. The line and the ripple lend it their own
/// settings. Throws UsageError.
TaskSetup setup_of(const Scene& scene, Size size);

}  // namespace pixelrace
