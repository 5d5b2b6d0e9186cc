#include "app/run/toolkit.hpp"

#include <fmt/format.h>

#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

constexpr const char* kNvccInWheels = "nvidia/cu13/bin/nvcc";

/// In a wheel this program is pixelrace/bin/pixelrace, among the other packages.
std::optional<fs::path> folder_of_packages() {
  const fs::path package = own_program().parent_path().parent_path();
  return fs::exists(package / "_program.py") ? std::optional(package.parent_path()) : std::nullopt;
}

fs::path folder_of_own_wheels() {
  return folder_of_packages().value_or(fs::path(variable("HOME")) / ".local/share/pixelrace/nvcc");
}

}  // namespace

std::optional<fs::path> find_nvcc() {
  if (const std::string named = variable("PIXELRACE_NVCC"); !named.empty()) {
    if (std::optional<fs::path> found = find_program(named)) return found;
    throw Error(fmt::format("PIXELRACE_NVCC names {}, which is no program. Unset it; this installs nvcc: {}",
                            named, nvcc_installer()));
  }
  for (const fs::path& place :
       {folder_of_own_wheels() / kNvccInWheels, fs::path("nvcc"),
        fs::path(variable("CUDA_HOME") + "/bin/nvcc"), fs::path("/usr/local/cuda/bin/nvcc")}) {
    if (std::optional<fs::path> found = find_program(place)) return found;
  }
  return std::nullopt;
}

std::string nvcc_installer() {
  return folder_of_packages()
             ? "pip install 'pixelrace[run]'"
             : "python3 -m pip install --target ~/.local/share/pixelrace/nvcc " PIXELRACE_NVCC_WHEELS;
}

std::string describe_nvcc() try {
  const std::optional<fs::path> nvcc = find_nvcc();
  if (!nvcc) return "none, so `pixelrace run` builds nothing; this installs it: " + nvcc_installer();
  const std::string said = capture(*nvcc, {*nvcc, "--version"}).output;
  const size_t version = said.find(", V");
  return fmt::format("{}, from {}: {}",
                     version == said.npos ? "an unknown version"
                                          : said.substr(version + 3, said.find('\n', version) - version - 3),
                     nvcc->string().ends_with(kNvccInWheels) ? "NVIDIA's wheels" : "a toolkit",
                     nvcc->string());
} catch (const Error& error) {
  return fmt::format("none: {}", error.what());
}

std::optional<fs::path> shared_runtime_in(const fs::path& folder) {
  for (const char* name : {"libcudart.so", "libcudart.so.13", "libcudart.so.12"}) {
    if (std::error_code unreadable; fs::exists(folder / name, unreadable)) return fs::absolute(folder / name);
  }
  return std::nullopt;
}

}  // namespace pixelrace
