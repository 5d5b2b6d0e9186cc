#include "app/run/build.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <iomanip>

#include "app/io/files/input_file.hpp"
#include "app/io/files/output_file.hpp"
#include "app/run/toolkit.hpp"
#include "cuda/base/checksum.hpp"
#include "cuda/base/error.hpp"
#include "cuda/base/text.hpp"

namespace pixelrace {
namespace {

/// The file in a program's entry that lists what went into it.
constexpr const char* kInputsName = "inputs.list";

std::string checksum_in_words(std::string_view bytes) {
  return fmt::format("{:016x}", checksum_of({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}));
}

/// A file that is saved again with the same text is unchanged, and a large library goes by its dates. Of a
/// folder, the names of the headers count, since a new one may take another's place.
std::string checksum_of_input(const fs::path& path) {
  std::error_code unreadable;
  if (fs::is_regular_file(path, unreadable)) {
    const InputFile file(path);
    return checksum_in_words(file.size() <= kMaxTextBytes ? file.read_up_to(0, file.size())
                                                          : file.identity());
  }
  std::set<std::string> headers;
  for (fs::directory_iterator next(path, unreadable); next != fs::directory_iterator();
       next.increment(unreadable)) {
    const std::string ending = next->path().extension();
    if (ending.starts_with(".h") || ending == ".cuh" || ending.starts_with(".in"))
      headers.insert(next->path().filename());
  }
  return checksum_in_words(fmt::format("{}", headers));
}

/// Gives the folders in which a header could appear that the compiler would find first.
std::set<fs::path> searched_folders(const Arguments& arguments, const std::set<fs::path>& files) {
  std::set<fs::path> named, all;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    if (!word.starts_with("-I") && !word.starts_with("--include-path") && !word.starts_with("-isystem"))
      continue;
    const size_t start = std::min(word.find('='), word.starts_with("-I") ? 1 : word.size() - 1) + 1;
    const std::string list =
        start < word.size() || at + 1 == arguments.size() ? word.substr(start) : arguments[at + 1];
    for (const std::string& folder : split(list.substr(list.starts_with('=') ? 1 : 0), ','))
      named.insert(folder);
  }
  for (const fs::path& file : files) {
    if (std::error_code unreadable; !fs::is_regular_file(file, unreadable)) continue;
    all.insert(file.has_parent_path() ? file.parent_path() : ".");
    for (const fs::path& folder : named) all.insert(folder / file.parent_path().filename());
  }
  all.merge(named);
  return all;
}

/// Gives the prerequisites in a file of rules for make. The linker escapes nothing, and has a line for each.
std::set<fs::path> prerequisites_in(const fs::path& rules) {
  std::set<fs::path> found;
  std::ifstream text(rules);
  for (std::string line; std::getline(text, line);) {
    if (line.ends_with(':')) found.insert(line.substr(0, line.size() - 1));
    std::string word;
    for (size_t at = 0; at <= line.size(); ++at) {
      if (at == line.size() || line[at] == ' ') {
        found.insert(std::exchange(word, ""));
        continue;
      }
      if (line.compare(at, 2, "\\ ") == 0 || line.compare(at, 2, "\\#") == 0 ||
          line.compare(at, 2, "$$") == 0)
        ++at;
      word += line[at];
    }
  }
  return found;
}

bool is_up_to_date(const fs::path& entry, std::set<fs::path>& inputs) try {
  std::ifstream list(entry / kInputsName);
  size_t count = 0;
  for (std::string checksum, path; list >> checksum >> std::quoted(path); ++count) {
    if (checksum_of_input(path) != checksum) return false;
    inputs.insert(path);
  }
  return count > 0;
} catch (const Error&) {
  return false;
}

/// The list comes last, and has the program too. So a run beside this one never takes the one for the
/// other's.
void keep(const fs::path& built, const fs::path& entry, const std::set<fs::path>& inputs,
          const std::set<fs::path>& folders, const fs::path& source, const FileStatus& start) {
  std::ostringstream list;
  for (const fs::path& input : inputs) {
    // The others were the compiler's own temporary files.
    if (std::error_code unreadable; !fs::is_regular_file(input, unreadable)) continue;
    const auto [seconds, nanoseconds] = status_of(input).value().changed;
    if (std::pair(seconds, nanoseconds) > std::pair(start.changed.seconds, start.changed.nanoseconds))
      return;  // it was saved meanwhile
    list << checksum_of_input(input) << ' ' << std::quoted(input.string()) << '\n';
  }
  for (const fs::path& folder : folders)
    list << checksum_of_input(folder) << ' ' << std::quoted(folder.string()) << '\n';
  fs::create_directories(entry);
  write_text({entry / kSourceName, IfTaken::kReplace}, fs::absolute(source).string());
  const InputFile program(built);
  const fs::path kept =
      write_text({entry / built.filename(), IfTaken::kReplace}, program.read_up_to(0, program.size()));
  fs::permissions(kept, fs::perms::owner_all);
  list << checksum_of_input(kept) << ' ' << std::quoted(kept.string()) << '\n';
  write_text({entry / kInputsName, IfTaken::kReplace}, list.str());
}

/// Nothing is left beside the sources.
void drop_output_flag(Arguments& arguments) {
  for (auto word = arguments.begin(); word != arguments.end();) {
    const int length = *word == "-o" || *word == "--output-file"                         ? 2
                       : word->starts_with("-o=") || word->starts_with("--output-file=") ? 1
                                                                                         : 0;
    word = length == 0
               ? word + 1
               : arguments.erase(word, word + std::min<std::ptrdiff_t>(length, arguments.end() - word));
  }
}

}  // namespace

std::vector<fs::path> sources_among(const Arguments& arguments) {
  std::vector<fs::path> sources;
  for (const fs::path word : arguments) {
    if (!word.string().starts_with('-') &&
        std::ranges::count(std::array{".cu", ".cpp", ".cc", ".cxx", ".c"}, word.extension()) > 0)
      sources.push_back(word);
  }
  return sources;
}

fs::path build_program(RunSession& session, Arguments arguments, const Cache& cache, const fs::path& scratch,
                       std::set<fs::path>& inputs) {
  const std::optional<fs::path> nvcc = find_nvcc();
  if (!nvcc)
    throw Error("building a program needs nvcc, which was not found. This installs it:\n  " +
                nvcc_installer());
  drop_output_flag(arguments);
  const fs::path source = sources_among(arguments).at(0);
  Arguments key{InputFile(*nvcc).identity(), InputFile(own_program()).identity(), fs::current_path()};
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH",
                           "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"})
    key.push_back(variable(name));
  const fs::path entry =
      cache.folder / (checksum_in_words(fmt::format("{}{}", key, arguments)) + kProgramEnding);
  const fs::path name = source.stem() == kSourceName ? "program" : source.stem();
  fs::path built = scratch / "bin" / name;
  if (cache.is_usable() && is_up_to_date(entry, inputs)) {
    std::error_code is_read_only;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), is_read_only);
    return entry / name;
  }
  if (!find_program("g++") && variable("NVCC_CCBIN").empty() &&
      std::ranges::none_of(arguments, [](const std::string& word) {
        return word.starts_with("-ccbin") || word.starts_with("--compiler-bindir");
      }))
    throw Error(
        "nvcc needs g++, which was not found. On Debian and Ubuntu this installs it:\n  sudo apt install "
        "g++");

  fs::create_directory(built.parent_path());
  const FileStatus start = status_of(built.parent_path()).value();
  Arguments command{*nvcc};
  command.insert(command.end(), arguments.begin(), arguments.end());
  // The compiler and the linker list what they read in these, whose paths need no quotes.
  const MemoryFile included(""), linked("");
  command.insert(command.end(), {"-o", built, "-Xlinker", "--dependency-file=" + linked.path()});
  const int status = session.run(*nvcc, command, {{"SUNPRO_DEPENDENCIES", included.path()}}).status;
  inputs = prerequisites_in(included.path());
  if (status != 0) throw Error("the program does not compile");
  if (fs::is_empty(linked.path())) throw Error("with these flags nvcc makes no program");

  if (inputs.empty() || !cache.is_usable()) return built;
  inputs.insert(arguments.begin(), arguments.end());
  const std::set<fs::path> folders = searched_folders(arguments, inputs);
  inputs.merge(prerequisites_in(linked.path()));
  try {
    keep(built, entry, inputs, folders, source, start);
    trim_cache(cache, cache.limit_bytes());
  } catch (const std::runtime_error&) {
    // A cache that cannot be written only costs the next run its time.
  }
  return built;
}

}  // namespace pixelrace
