#pragma once

#include "render/core/image.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// Returns whether the image is what the manual's formula gives for the exact line, or for the grey ripple to
/// within one level. It works in double precision, and shares nothing with the kernels. Any other scene
/// passes.
bool follows_its_formula(const Scene& scene, const Image& image);

}  // namespace pixelrace
