#pragma once

#include <string_view>

#include "cuda/emulator/ptx/kernel_error.hpp"

namespace pixelrace::emu {

/// The errors of NVRTC's log and then its warnings. A hint follows each of the mistakes that beginners make.
std::vector<Remark> read_log(std::string_view log);

}  // namespace pixelrace::emu
