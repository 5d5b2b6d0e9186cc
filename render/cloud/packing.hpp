#pragma once

#include <memory>

#include "cuda/device/packer.hpp"

namespace pixelrace {

/// It packs the same points in the same way every time.
std::unique_ptr<Packer> make_host_packer();

}  // namespace pixelrace
