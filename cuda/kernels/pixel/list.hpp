// The per-pixel kernels. Both back ends, the panel, the flags and the scene file follow this list.
#pragma once

#include <variant>

#include "cuda/kernels/pixel/line.hpp"
#include "cuda/kernels/pixel/ripple.hpp"

namespace pixelrace {

using PixelKernel = std::variant<Line, Ripple>;

/// Tells the compiler a kernel's settings, so that it drops their branches from every pixel.
template <class Kernel>
struct WithUsualSettings {
  Kernel kernel;

  PR_HD Rgba operator()(int x, int y) const {
    Kernel known = kernel;
    known.assume_usual_settings();
    return known(x, y);
  }
};

/// Calls `launch` with the fastest form of the kernel.
template <class Launch>
void launch_pixel_kernel(const PixelKernel& any, const Launch& launch) {
  const auto choose = [&]<class Kernel>(const Kernel& kernel) {
    if constexpr (requires { kernel.has_usual_settings(); }) {
      if (kernel.has_usual_settings()) return launch(WithUsualSettings<Kernel>{kernel});
    }
    launch(kernel);
  };
  std::visit(choose, any);
}

}  // namespace pixelrace
