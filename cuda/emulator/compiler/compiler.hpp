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

enum class Build : uint8_t {
  /// This is the code that a GPU runs. Pictures and costs come from it.
  kOptimised,
  /// This code does each thing that the source says, and knows its variables. Verdicts come from it.
  kAsWritten
};

struct CompileRequest {
  SourcePtr source;
  /// These come before the text.
  std::string declarations;
  Build build = Build::kOptimised;
  /// This names the kernel that will be launched, or is empty for the only one. A template is instantiated as
  /// it says, such as "blur<16>", or else as the host code launches it.
  std::optional<std::string> entry;
};

/// Host code is left out. The last few results are remembered. Throws KernelError, or NoCompiler. The
/// program's `main` must call serve_as_helper.
Compiled compile(const CompileRequest& request, const Progress& progress);
/// Compiles a text that includes none of the user's headers, and optimises it.
Compiled compile(const std::string& text, const std::string& declarations, const Progress& progress);

struct NoCompiler : Error {
  using Error::Error;
};

/// Gives NVRTC's version and path, or nothing if there is no NVRTC.
std::optional<std::string> describe_compiler();

}  // namespace pixelrace::emu
