// A report quotes what it reads, and kernels come from strangers. So headers are read only within the
// kernel's own folder and those that the user adds.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/scene/kernel_file.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace {
namespace {

/// A scene stores the headers, so a kernel that lies in a home folder must not reach what else is there.
constexpr std::array kHeaderEndings{".h",  ".cuh", ".hpp", ".hh",  ".hxx", ".cu",  ".c",
                                    ".cc", ".cpp", ".inc", ".inl", ".ipp", ".tpp", ".def"};

/// Both must be real paths.
bool lies_within(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

/// Where a class shares a folder, or its folders lie in one another, a file below one's own may be another's.
bool is_another_submissions(const fs::path& header, const fs::path& own, const std::set<std::string>& all) {
  const fs::path folder = own.parent_path();
  const auto is_in = [](const fs::path& place) {
    return [place](const std::string& file) { return fs::path(file).parent_path() == place; };
  };
  if (header != own && all.contains(header.string()) && std::ranges::all_of(all, is_in(folder))) return true;
  for (fs::path place = header.parent_path(); place != folder; place = place.parent_path()) {
    if (std::ranges::any_of(all, is_in(place))) return true;
  }
  return false;
}

}  // namespace

bool is_in_its_folder(const fs::path& file) {
  return lies_within(fs::weakly_canonical(file), fs::weakly_canonical(fs::absolute(file).parent_path()));
}

std::optional<emu::SourceFile> find_header(const KernelRequest& kernel, const emu::Include& include,
                                           const std::string& from) {
  const HeaderSearch& search = kernel.headers;
  const fs::path own = fs::weakly_canonical(fs::path(kernel.file).parent_path());
  std::vector<fs::path> added, places;
  for (const std::string& folder : search.folders) added.push_back(fs::weakly_canonical(folder));
  if (include.is_quoted) places = {(own / from).parent_path(), own};
  // The toolkit's own folder may be among them, and its headers are not for this compiler.
  if (!include.is_built_in()) places.insert(places.end(), added.begin(), added.end());
  bool leads_out = false;
  for (const fs::path& place : places) {
    std::error_code error;
    const fs::path path = fs::weakly_canonical(place / include.name, error);
    if (error) continue;
    const bool is_own = lies_within(path, own);
    // The answer must not tell whether a file outside exists.
    if (!is_own &&
        std::ranges::none_of(added, [&](const fs::path& folder) { return lies_within(path, folder); })) {
      leads_out = true;
      continue;
    }
    if (!fs::is_regular_file(path, error)) continue;
    if (std::ranges::count(kHeaderEndings, lower_case(path.extension().string())) == 0)
      throw Error(fmt::format("{} is not read, since a header's name ends in one of {}", include.name,
                              fmt::join(kHeaderEndings, " ")));
    if (is_own && search.submissions != nullptr &&
        is_another_submissions(path, own / fs::path(kernel.file).filename(), *search.submissions))
      throw Error(fmt::format("the header {} belongs to another submission", include.name));
    return emu::SourceFile{path.lexically_relative(own).generic_string(),
                           with_plain_line_ends(InputFile(path).read_text(emu::kMaxJoinedBytes)),
                           !is_own && search.submissions != nullptr};
  }
  if (leads_out)
    throw Error(
        fmt::format("the header {} lies outside the file's own folder. It is read only if -I names a folder "
                    "that holds it",
                    include.name));
  return std::nullopt;
}

}  // namespace pixelrace
