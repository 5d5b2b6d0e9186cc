// The files that a module is compiled from. A line anywhere in them is one int, with its file in the high
// bits. So a line of the kernel's own file is just its number, and 0 is no line.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pixelrace::emu {

constexpr int kFileShift = 20;
constexpr size_t file_of(int line) { return static_cast<size_t>(line) >> kFileShift; }
constexpr int line_in_file(int line) { return line & ((1 << kFileShift) - 1); }

/// Gives 0 if the line or the file is past what an int can hold.
constexpr int line_in(size_t file, size_t line) {
  return line >> kFileShift == 0 && file >> (31 - kFileShift) == 0
             ? static_cast<int>(file << kFileShift | line)
             : 0;
}

struct SourceFile {
  /// The kernel's own file has no name here, so that equal texts are compiled once.
  std::string name, text;
  /// No report may quote it.
  bool is_private = false;

  bool operator==(const SourceFile&) const = default;
};

struct Source {
  std::vector<SourceFile> files{1};
  /// The compiler gets this one text, with each header in the place of its #include.
  std::string joined;
  /// This says where each line of `joined` came from. It is empty if that is the first file as it is.
  std::vector<int> origins;

  /// A whole program is not joined. Its PTX names the files, and this gives the index of each that is the
  /// user's.
  std::optional<std::map<std::string, size_t>> files_by_path;

  /// `joined_line` counts from 1.
  int origin_of(size_t joined_line) const {
    if (origins.empty()) return joined_line >> kFileShift == 0 ? static_cast<int>(joined_line) : 0;
    return joined_line - 1 < origins.size() ? origins[joined_line - 1] : 0;
  }
  /// Gives "line 4", or "line 4 of tile.cuh".
  std::string name_of(int line) const {
    if (line == 0 && files_by_path) return "a line of a library";
    return "line " + std::to_string(line_in_file(line)) +
           (file_of(line) > 0 ? " of " + files.at(file_of(line)).name : "");
  }
  std::string declaration_of(const std::string& variable, int line) const {
    return "The variable " + variable + " is declared on " + name_of(line) + ".";
  }
  /// Gives the line's text, which is empty if it is private or unknown.
  std::string_view quote(int line) const {
    const SourceFile& file = files.at(file_of(line));
    std::string_view rest = file.is_private || line == 0 ? std::string_view() : file.text;
    for (int left = line_in_file(line); left > 1 && !rest.empty(); --left)
      rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    return rest.substr(0, rest.find('\n'));
  }
  bool operator==(const Source&) const = default;
};

using SourcePtr = std::shared_ptr<const Source>;

/// Gives the source of a text that includes no header of the user's.
inline SourcePtr source_from(const std::string& text) {
  return std::make_shared<Source>(Source{{{.text = text}}, text});
}

/// The compiler's log and its PTX give the joined text this name.
constexpr const char* kKernelFile = "kernel.cu";

}  // namespace pixelrace::emu
