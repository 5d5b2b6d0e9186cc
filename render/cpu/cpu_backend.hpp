#pragma once

#include <memory>

#include "cuda/device/backend.hpp"

namespace pixelrace {

std::unique_ptr<Backend> make_cpu_backend();

}  // namespace pixelrace
