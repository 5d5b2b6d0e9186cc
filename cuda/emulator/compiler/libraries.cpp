#include "cuda/emulator/compiler/libraries.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/base/text.hpp"
#include "cuda/emulator/compiler/includes.hpp"
#include "cuda/emulator/compiler/source_words.hpp"
#include "cuda/os/child.hpp"
#include "cuda/os/file.hpp"

namespace pixelrace::emu {
namespace {

/// CUDA 13 keeps CUB and libcu++ in a folder of their own.
std::vector<fs::path> include_folders(const fs::path& nvrtc) {
  for (const fs::path& toolkit :
       {nvrtc.parent_path().parent_path(), fs::path(variable("CUDA_HOME")), fs::path("/usr/local/cuda"),
        fs::path(variable("HOME")) / ".local/share/pixelrace/nvcc/nvidia/cu13",
        own_program().parent_path() / "../../nvidia/cu13"}) {
    if (std::error_code unreadable;
        toolkit.is_absolute() && fs::exists(toolkit / "include/cuda_fp16.h", unreadable))
      return {toolkit / "include", toolkit / "include/cccl"};
  }
  return {};
}

class LibraryReader {
 public:
  explicit LibraryReader(const std::string& nvrtc) : folders_(include_folders(nvrtc)) {}

  /// Returns false if there is no such header.
  bool add(const std::string& name) {
    if (texts.contains(name)) return true;
    const std::optional<std::string> text = read(name);
    if (!text) return false;
    texts[name];
    std::string whole;
    for (const std::string& line : split(*text, '\n')) whole += mended(line, name) + '\n';
    texts[name] = std::move(whole);
    return true;
  }

  std::map<std::string, std::string> texts;

 private:
  std::optional<std::string> read(const std::string& name) const try {
    if (name.starts_with('/') || name.find("..") != name.npos) return std::nullopt;
    for (const fs::path& folder : folders_) {
      if (std::error_code unreadable; !fs::is_regular_file(folder / name, unreadable)) continue;
      const File file = File::open_to_read(folder / name);
      if (std::string text(file.status().size, '\0'); file.read_at(0, text)) return text;
    }
    return std::nullopt;
  } catch (const std::system_error&) {
    return std::nullopt;
  }

  /// NVRTC knows a header only by the name that it was given, so each #include gets the whole of that.
  std::string mended(const std::string& line, const fs::path& from) {
    const std::string_view directive = trimmed(line);
    const std::optional<Include> include =
        directive.starts_with('#') && directive.find("include") != directive.npos ? include_in(directive)
                                                                                  : std::nullopt;
    // CUB's iterators come to these two through a macro.
    if (directive.starts_with("#include __THRUST_")) {
      add("thrust/system/cuda/detail/execution_policy.h");
      add("thrust/system/cpp/detail/execution_policy.h");
    }
    if (!include) return line;
    const std::string& name = include->name;
    // The rest of CUB is for the host.
    if (from == "cub/cub.cuh" && !is_a_library_header(name)) return "";
    const bool is_built_in = std::ranges::count(headers(), name, &Header::name) > 0;
    if (is_built_in && name != "curand.h") return line;
    const std::string beside = (from.parent_path() / name).lexically_normal();
    if (include->is_quoted && add(beside)) return fmt::format("#include <{}>", beside);
    add(name);
    return line;
  }

  std::vector<fs::path> folders_;
};

}  // namespace

bool is_a_library_header(std::string_view name) {
  constexpr std::array kNames{"cuda_fp16.h",
                              "cuda_bf16.h",
                              "cuda_fp8.h",
                              "mma.h",
                              "cuComplex.h",
                              "cuda_pipeline.h",
                              "cuda_awbarrier.h",
                              "curand_kernel.h",
                              "cub/cub.cuh",
                              "cooperative_groups.h",
                              "cuda_pipeline_primitives.h",
                              "cuda_awbarrier_primitives.h"};
  constexpr std::array kFolders{"cooperative_groups/", "cub/block/", "cub/warp/", "cub/thread/"};
  return std::ranges::count(kNames, name) > 0 ||
         std::ranges::any_of(kFolders, [&](const char* folder) { return name.starts_with(folder); }) ||
         (name.starts_with("cuda/") && name.find('.') == name.npos);
}

std::vector<std::string> library_headers_in(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view word : source_words(text)) {
    const std::optional<Include> include = word[0] == '#' ? include_in(word) : std::nullopt;
    if (include && is_a_library_header(include->name)) names.push_back(include->name);
  }
  return names;
}

LibraryHeaders read_library_headers(const std::vector<std::string>& names, const std::string& nvrtc) {
  LibraryReader reader(nvrtc);
  std::vector<std::string> missing;
  for (const std::string& name : names) {
    if (!reader.add(name) && reader.texts.try_emplace(name).second) missing.push_back(name);
  }
  return {std::move(reader.texts), std::move(missing)};
}

}  // namespace pixelrace::emu
