#include "cuda/emulator/compiler/nvrtc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "cuda/emulator/compiler/source_words.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/os/process.hpp"

namespace pixelrace::emu {
namespace {

/// Without fused multiply-adds, a GPU and the emulator round alike. Compute 8.0 brings `__reduce_add_sync`.
constexpr std::array kOptions{
    "--gpu-architecture=compute_80", "--std=c++20",         "--fmad=false", "--no-source-include",
    "--pre-include=pixelrace.h",     "--pre-include=task.h"};

SharedLibrary open_library() {
  if (const char* named = std::getenv("PIXELRACE_NVRTC")) return SharedLibrary(named);
  for (const char* name : {PIXELRACE_NVRTC_LIBRARY, "libnvrtc.so.13"}) {
    if (name[0] == '\0') continue;
    if (const SharedLibrary library(name); library.is_open()) return library;
  }
  return SharedLibrary("libnvrtc.so.12");
}

struct Nvrtc {
  SharedLibrary library = open_library();

  /// Returns whether the call succeeded.
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    const auto function = library.find<int(Arguments...)>(name);
    return function != nullptr && function(arguments...) == 0;
  }

  std::string text(void* program, const std::string& name) const {
    size_t size = 0;
    if (!call((name + "Size").c_str(), program, &size) || size == 0) return {};
    std::string text(size, '\0');
    call(name.c_str(), program, text.data());
    text.resize(std::min(size - 1, kMaxPtxBytes + 1));
    return text;
  }
};

void compile(const Nvrtc& nvrtc, const Message& question, Message& answer) {
  std::vector<const char*> names{"task.h"}, texts{question[kDeclarations].c_str()};
  for (size_t part = kQuestionParts; part + 1 < question.size(); part += 2) {
    names.push_back(question[part].c_str());
    texts.push_back(question[part + 1].c_str());
  }
  for (const Header& header : headers()) {
    if (std::ranges::count(names, std::string_view(header.name)) > 0) continue;
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  void* program = nullptr;
  if (!nvrtc.call("nvrtcCreateProgram", &program, question[kKernelText].c_str(), kKernelFile,
                  static_cast<int>(names.size()), texts.data(), names.data()))
    return;
  const std::string& instance = question[kInstance];
  if (!instance.empty()) nvrtc.call("nvrtcAddNameExpression", program, instance.c_str());
  std::vector options(kOptions.begin(), kOptions.end());
  options.push_back(question[kBuildOption].c_str());
  if (question.size() > kQuestionParts) options.push_back("--define-macro=PIXELRACE_WITH_LIBRARIES");
  const bool compiles =
      nvrtc.call("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data());
  answer[kLog] = nvrtc.text(program, "nvrtcGetProgramLog");
  if (compiles) answer[kPtx] = nvrtc.text(program, "nvrtcGetPTX");
  if (const char* mangled = nullptr;
      compiles && !instance.empty() && nvrtc.call("nvrtcGetLoweredName", program, instance.c_str(), &mangled))
    answer[kMangledInstance] = mangled;
}

}  // namespace

void serve_compiler(HelperChannel& channel) {
  const Nvrtc nvrtc;
  Message found(kAnswerParts);
  std::optional<SharedLibrary> builtins;
  if (int major = 0, minor = 0; nvrtc.call("nvrtcVersion", &major, &minor)) {
    found[kVersion] = fmt::format("{}.{}", major, minor);
    const std::string& path = found[kLibrary] = nvrtc.library.path_of("nvrtcVersion");
    // NVRTC would open this by itself later, when no file can be opened any more.
    builtins.emplace(
        fmt::format("{}libnvrtc-builtins.so.{}", path.substr(0, path.rfind('/') + 1), found[kVersion]));
    confine_helper(kMaxCompilerMemory);
  }
  while (const std::optional<Message> question = channel.receive()) {
    Message answer = found;
    if (builtins && question->size() >= kQuestionParts) compile(nvrtc, *question, answer);
    channel.send(answer);
  }
}

}  // namespace pixelrace::emu
