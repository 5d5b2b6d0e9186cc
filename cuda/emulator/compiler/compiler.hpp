// From a kernel's text to programs for the emulator.
#pragma once

#include "cuda/base/progress.hpp"
#include "cuda/emulator/ptx/kernel_error.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

struct Compiled {
  ModulePtr module;
  std::vector<Remark> warnings;
};

/// `declarations` come before the text, whose host code is left out. The last few results are remembered.
/// Throws KernelError, or NoCompiler. The program's `main` must call serve_as_helper.
Compiled compile(const std::string& text, const std::string& declarations, const Progress& progress);

struct NoCompiler : Error {
  using Error::Error;
};

/// Gives NVRTC's version and path, or nothing if there is no NVRTC.
std::optional<std::string> describe_compiler();

}  // namespace pixelrace::emu
