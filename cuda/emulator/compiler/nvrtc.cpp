#include "cuda/emulator/compiler/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "cuda/emulator/compiler/headers.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {
namespace {

/// Without fusing, the GPU and the machine round alike. Compute 8.0 brings `__reduce_add_sync`.
constexpr std::array kOptions{
    "--gpu-architecture=compute_80", "--std=c++20",         "--fmad=false",
    "--generate-line-info",          "--no-source-include", "--pre-include=pixelrace.h",
    "--pre-include=task.h"};

void* open_library() {
  if (const char* named = std::getenv("PIXELRACE_NVRTC")) return dlopen(named, RTLD_NOW);
  for (const char* name : {PIXELRACE_NVRTC_LIBRARY, "libnvrtc.so.13", "libnvrtc.so.12"}) {
    if (void* library = name[0] != '\0' ? dlopen(name, RTLD_NOW) : nullptr) return library;
  }
  return nullptr;
}

class Nvrtc {
 public:
  explicit Nvrtc(void* library) : library_(library) {}

  /// Returns whether it succeeded.
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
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

  std::string path() const {
    Dl_info info{};
    return dladdr(dlsym(library_, "nvrtcVersion"), &info) != 0 ? info.dli_fname : "";
  }

 private:
  void* library_;
};

void compile(const Nvrtc& nvrtc, const Message& question, Message& answer) {
  std::vector<const char*> names{"task.h"}, texts{question[kDeclarations].c_str()};
  for (const Header& header : headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  void* program = nullptr;
  if (!nvrtc.call("nvrtcCreateProgram", &program, question[kKernelText].c_str(), kKernelFile,
                  static_cast<int>(names.size()), texts.data(), names.data()))
    return;
  const bool compiles =
      nvrtc.call("nvrtcCompileProgram", program, static_cast<int>(kOptions.size()), kOptions.data());
  answer[kLog] = nvrtc.text(program, "nvrtcGetProgramLog");
  if (compiles) answer[kPtx] = nvrtc.text(program, "nvrtcGetPTX");
}

}  // namespace

void serve_compiler(HelperLine& line) {
  const std::optional<Message> question = line.receive();
  Message answer(kAnswerParts);
  void* library = open_library();
  const Nvrtc nvrtc(library);
  if (int major = 0, minor = 0; library != nullptr && nvrtc.call("nvrtcVersion", &major, &minor)) {
    answer[kVersion] = fmt::format("{}.{}", major, minor);
    const std::string& path = answer[kLibrary] = nvrtc.path();
    // NVRTC would open this by itself later, when no file can be opened any more.
    dlopen(fmt::format("{}libnvrtc-builtins.so.{}", path.substr(0, path.rfind('/') + 1), answer[kVersion])
               .c_str(),
           RTLD_NOW);
    confine_helper(kMaxCompilerMemory);
    if (question && question->size() == kQuestionParts) compile(nvrtc, *question, answer);
  }
  line.send(answer);
}

}  // namespace pixelrace::emu
