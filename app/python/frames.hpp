#pragma once

#include <nanobind/nanobind.h>

namespace pixelrace {

/// Binds the readers of calibrations, and the pairing of frames.
void bind_frames(nanobind::module_& module);

}  // namespace pixelrace
