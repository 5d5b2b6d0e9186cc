// A build may name its compiler by any path, so each tool hands itself over to Pixelrace as it starts.
// Pixelrace changes its arguments, and starts it again.
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string_view>

#include "cuda/os/preload/preload.hpp"

namespace pixelrace::preload {
namespace {

const char* tool_named(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  for (const char* tool : {"nvcc", "cicc", "cc1plus", "cc1"}) {
    if (name == tool) return tool;
  }
  return name == "ld" || name.starts_with("ld.") || name.ends_with("-ld") ? "ld" : nullptr;
}

/// The GNU C library gives a constructor the arguments of `main`.
[[gnu::constructor]] void hand_over(int count, char** arguments) {
  const char *tool = count > 0 ? tool_named(arguments[0]) : nullptr, *program = std::getenv(kProgramVariable),
             *prepared = std::getenv(kPreparedVariable);
  if (tool == nullptr || program == nullptr || *program == 0 ||
      (prepared != nullptr && std::atoi(prepared) == getpid()))
    return;
  const auto only_preprocesses = [](std::string_view word) { return word == "-E"; };
  if (std::string_view(tool).starts_with("cc1") &&
      std::any_of(arguments, arguments + count, only_preprocesses))
    return;
  std::array<char, PATH_MAX> file{};
  if (readlink("/proc/self/exe", file.data(), file.size() - 1) < 0) return;
  const std::array<const char*, 4> first{"pixelrace", kToolFlag, tool, file.data()};
  auto** words = static_cast<const char**>(std::calloc(first.size() + count + 1, sizeof(char*)));
  std::copy_n(arguments, count, std::ranges::copy(first, words).out);
  execv(program, const_cast<char* const*>(words));
  std::free(static_cast<void*>(words));
}

}  // namespace
}  // namespace pixelrace::preload
