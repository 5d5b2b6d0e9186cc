#pragma once

#include <array>
#include <cstdint>

namespace pixelrace::preload {

/// A call of cuBLAS has more arguments than a Request holds, so it sends the address of these.
using BlasArguments = std::array<uint64_t, 23>;

}  // namespace pixelrace::preload
