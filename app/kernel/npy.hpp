#pragma once

#include "app/io/files/input_file.hpp"
#include "cuda/emulator/device/device.hpp"

namespace pixelrace {

/// A NumPy array of numbers, as a kernel's buffer: in C order, and little-endian.
emu::Allocation read_npy(const InputFile& file);

}  // namespace pixelrace
