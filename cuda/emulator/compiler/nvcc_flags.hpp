#pragma once

#include <string>
#include <vector>

namespace pixelrace::emu {

/// Changes the arguments of nvcc so that it makes what the emulator runs: plain PTX of the code as written,
/// with the lines of both device and host. Of the architectures that they name, the oldest stays, as far as
/// it can.
std::vector<std::string> for_the_emulator(const std::vector<std::string>& arguments);

}  // namespace pixelrace::emu
