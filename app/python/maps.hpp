#pragma once

#include <nanobind/nanobind.h>

namespace pixelrace {

/// Binds projection, and all that goes with it. The Python package makes the result arrays.
void bind_maps(nanobind::module_& module);

}  // namespace pixelrace
