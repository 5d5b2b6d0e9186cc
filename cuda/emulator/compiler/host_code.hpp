// Students hand in whole programs, with a `main` that fills buffers and launches the kernel. Only the device
// code is wanted.
#pragma once

#include <string>

namespace pixelrace::emu {

/// Puts spaces in place of whatever the device code does not use, so every line keeps its number.
/// A copy of the struct in `declarations` goes too. Throws KernelError if that copy has other fields.
std::string without_host_code(std::string text, std::string_view declarations);

}  // namespace pixelrace::emu
