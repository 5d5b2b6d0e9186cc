#pragma once

#include <cstdint>
#include <span>

namespace pixelrace {

uint64_t checksum_of(std::span<const uint8_t> bytes);

}  // namespace pixelrace
