#pragma once

#include <string_view>

#include "cuda/emulator/ptx/kernel_error.hpp"

namespace pixelrace::emu {

/// Gives the errors of NVRTC's log and then its warnings. A hint follows each mistake that beginners often make.
std::vector<Remark> read_log(std::string_view log);

}  // namespace pixelrace::emu
