#include "app/run/source_files.hpp"

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "cuda/base/error.hpp"
#include "cuda/emulator/ptx/line_table.hpp"

namespace pixelrace {
namespace {

bool is_of_a_library(const fs::path& file) {
  const std::string path = file.string();
  for (const char* mark :
       {"/include/c++/", "/lib/gcc/", "/lib/clang/", "/sysroot/usr/include/", "/tmpxft_", ".cudafe1."}) {
    if (path.find(mark) != path.npos) return true;
  }
  std::error_code unreadable;
  for (fs::path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (folder == "/usr/include" || fs::exists(folder / "crt/host_runtime.h", unreadable)) return true;
  }
  return !fs::is_regular_file(file, unreadable);
}

fs::path real_path(const std::string& path) {
  std::error_code unreadable;
  return fs::weakly_canonical(fs::absolute(path, unreadable), unreadable);
}

}  // namespace

bool is_users_source(const fs::path& file) {
  const std::string ending = file.extension();
  return (ending.starts_with(".c") || ending.starts_with(".h") || ending.starts_with(".in")) &&
         !is_of_a_library(real_path(file));
}

std::optional<size_t> SourceFiles::find(const std::string& path) const {
  const auto found = indices_.find(real_path(path));
  return found == indices_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> SourceFiles::add(const std::string& path) {
  const fs::path file = real_path(path);
  if (!indices_.contains(file)) {
    if (is_of_a_library(file)) return std::nullopt;
    const fs::path near = file.lexically_relative(folder_);
    emu::SourceFile made{near.empty() || near.string().starts_with("../../") ? file : near};
    try {
      made.text = with_plain_line_ends(InputFile(file).read_text(kMaxSceneBytes));
    } catch (const Error&) {
      // Its lines are still named, but not quoted.
    }
    indices_[file] = source_->files.size();
    source_->files.push_back(std::move(made));
  }
  return source_->files_by_path.value()[path] = indices_[file];
}

void SourceFiles::add_files_of(std::string_view ptx) {
  for (const auto& [number, path] : emu::files_named_in(ptx)) add(path);
}

}  // namespace pixelrace
