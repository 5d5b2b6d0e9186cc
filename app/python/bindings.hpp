#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

namespace pixelrace {

void bind_maps(nanobind::module_& module);
void bind_files(nanobind::module_& module);

}  // namespace pixelrace
