// The per-pixel kernels. Both back ends, the panel, the flags and the scene file follow this list.
#pragma once

#include <variant>

#include "cuda/kernels/pixel/line.hpp"
#include "cuda/kernels/pixel/ripple.hpp"

namespace pixelrace {

using PixelKernel = std::variant<Line, Ripple>;

}  // namespace pixelrace
