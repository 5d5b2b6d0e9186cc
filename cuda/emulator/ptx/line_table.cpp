#include "cuda/emulator/ptx/line_table.hpp"

#include "cuda/base/text.hpp"

namespace pixelrace::emu {

std::map<size_t, std::string> files_named_in(std::string_view ptx) {
  constexpr std::string_view kDirective = ".file\t";
  std::map<size_t, std::string> files;
  for (size_t at = 0; (at = ptx.find(kDirective, at)) != ptx.npos;) {
    at += kDirective.size();
    const std::string_view line = ptx.substr(at, ptx.find('\n', at) - at);
    if (const std::optional<size_t> number = number_in<size_t>(trimmed(line.substr(0, line.find('"')))))
      files[*number] = unquoted(line);
  }
  return files;
}

std::string unquoted(std::string_view quoted) {
  std::string text;
  for (size_t at = quoted.find('"') + 1; at < quoted.size() && quoted[at] != '"'; ++at) {
    const bool is_escaped = quoted[at] == '\\' && ++at < quoted.size();
    const std::optional<int> octal = is_escaped ? number_in<int>(quoted.substr(at, 3), 8) : std::nullopt;
    if (at < quoted.size()) text += octal ? static_cast<char>(*octal) : quoted[at];
    at += octal ? 2 : 0;
  }
  return text;
}

LineTable::LineTable(std::string_view ptx, const Source& source) : source_(source) {
  for (const auto& [number, path] : files_named_in(ptx)) {
    if (!source.files_by_path) {
      if (files_.empty() && path.ends_with(kKernelFile)) files_[number] = 0;
    } else if (const auto found = source.files_by_path->find(path); found != source.files_by_path->end()) {
      files_[number] = found->second;
    }
  }
  if (!source.files_by_path && files_.empty()) files_[1] = 0;
}

int LineTable::line_of(size_t file, size_t line) const {
  const auto found = files_.find(file);
  if (found == files_.end() || line == 0) return 0;
  return source_.files_by_path ? line_in(found->second, line) : source_.origin_of(line);
}

}  // namespace pixelrace::emu
