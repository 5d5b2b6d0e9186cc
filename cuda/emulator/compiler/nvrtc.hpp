// NVRTC is loaded when it is needed, and by the helper process alone, so the program runs without it.
#pragma once

#include <string_view>

#include "cuda/emulator/ptx/kernel_error.hpp"
#include "cuda/os/helper.hpp"

namespace pixelrace::emu {

constexpr const char* kCompilerJob = "compile";

/// The parts of a question, after which come the name and the text of each library header. An empty question
/// asks which NVRTC there is.
enum CompilerQuestion : uint8_t { kKernelText, kDeclarations, kBuildOption, kInstance, kQuestionParts };
/// The parts of the answer. Without NVRTC all are empty; if the text does not compile, the PTX is.
enum CompilerAnswer : uint8_t { kVersion, kLibrary, kLog, kPtx, kMangledInstance, kAnswerParts };

/// Answers questions until the program has gone.
void serve_compiler(HelperChannel& channel);

/// Gives the errors of NVRTC's log and then its warnings. A hint follows each mistake that beginners often
/// make.
std::vector<Remark> read_log(std::string_view log, const Source& source);

}  // namespace pixelrace::emu
