#include "cuda/emulator/compiler/includes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cuda/emulator/compiler/libraries.hpp"
#include "cuda/emulator/compiler/source_words.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {
namespace {

/// A file's index must fit in a line's high bits.
constexpr size_t kMostIncludes = 2000;
/// A header this long with no CUDA in it is a library for the host, such as an image reader.
constexpr size_t kLongestHostHeader = 100 << 10;

/// Gives the words after the '#', and as many empty ones as it takes to make two.
SourceWords parts_of_directive(std::string_view directive) {
  SourceWords parts = source_words(directive.substr(1));
  if (parts.size() < 2) parts.resize(2);
  return parts;
}

class Joiner {
 public:
  explicit Joiner(const FindHeader& find) : find_(find) {}

  Source join(SourceFile kernel, std::span<const std::string> macros) {
    source_.files = {std::move(kernel)};
    for (std::string macro : macros) {
      if (macro.find('=') == macro.npos) macro += "=1";
      macro[macro.find('=')] = ' ';
      add_line("#define " + macro, 0);
    }
    add_file(0, false);
    if (source_.joined == source_.files[0].text) source_.origins.clear();
    return std::move(source_);
  }

 private:
  /// `line` is that of the text's start. Returns that of its end.
  int add(std::string_view text, int line) {
    for (const char letter : text) {
      if (source_.joined.empty() || source_.joined.back() == '\n') source_.origins.push_back(line);
      source_.joined += letter;
      line += letter == '\n' ? 1 : 0;
    }
    if (source_.joined.size() > kMaxJoinedBytes)
      refuse(0,
             fmt::format("the text, with any headers, is past the limit of {} MiB", kMaxJoinedBytes >> 20));
    return line;
  }

  void add_line(std::string text, int line) {
    std::ranges::replace_if(
        text, [](char letter) { return letter == '\n' || letter == '\\'; }, ' ');
    if (!source_.joined.empty() && source_.joined.back() != '\n') add("\n", line);
    if (!text.empty()) add(text + '\n', line);
  }

  /// `is_conditional` says that an #if may skip the file.
  void add_file(size_t index, bool is_conditional) {
    const std::string text = source_.files[index].text;
    SourceWords directives = source_words(text);
    std::erase_if(directives, [](std::string_view word) { return word[0] != '#'; });
    const auto is_once = [](std::string_view directive) {
      return parts_of_directive(directive) == SourceWords{"pragma", "once"};
    };
    const bool has_once = index > 0 && std::ranges::any_of(directives, is_once);
    const bool has_guard =
        directives.size() > 2 && parts_of_directive(directives[0])[0] == "ifndef" &&
        parts_of_directive(directives[1]) == SourceWords{"define", parts_of_directive(directives[0])[1]};
    open_.insert(index);
    if (has_once) {
      add_line(fmt::format("#ifndef PIXELRACE_HEADER_{}", index), 0);
      add_line(fmt::format("#define PIXELRACE_HEADER_{}", index), 0);
    }
    int line = static_cast<int>(index << kFileShift) + 1, depth = has_guard ? -1 : 0;
    size_t copied = 0;
    for (const std::string_view directive : directives) {
      const std::string_view kind = parts_of_directive(directive)[0];
      depth += kind.starts_with("if") ? 1 : kind == "endif" ? -1 : 0;
      const std::optional<Include> include = include_in(directive);
      if (!include && !is_once(directive)) continue;
      const size_t start = directive.data() - text.data();
      line = add(std::string_view(text).substr(copied, start - copied), line);
      copied = start;
      if (include && !add_header(*include, index, line, is_conditional || depth > 0)) continue;
      if (!include) add("\n", line);
      copied += directive.size();
      line += static_cast<int>(std::ranges::count(directive, '\n'));
    }
    add(std::string_view(text).substr(copied), line);
    if (index > 0) add_line(has_once ? "#endif" : "", 0);
    // A file that guards itself and is surely in need not be copied again.
    if (is_conditional || !(has_once || has_guard)) open_.erase(index);
  }

  /// Returns false if the directive is left to the compiler.
  bool add_header(const Include& include, size_t from, int line, bool is_conditional) {
    std::optional<SourceFile> header;
    try {
      header = find_ ? find_(include, source_.files[from].name) : std::nullopt;
    } catch (const Error& error) {
      add_line(fmt::format("#error {}", error.what()), line);
      return true;
    }
    if (!header) return false;
    if (++includes_ > kMostIncludes)
      refuse(0, fmt::format("the text is past the limit of {} included headers", kMostIncludes));
    const auto mentions = [&](const char* word) { return header->text.find(word) != std::string::npos; };
    if (header->text.size() > kLongestHostHeader && !mentions("__device__") && !mentions("__global__")) {
      add_line(fmt::format("#warning {} is long and has no device code, so it is left out", include.name),
               line);
      return true;
    }
    const size_t index =
        std::ranges::find(source_.files, header->name, &SourceFile::name) - source_.files.begin();
    if (index == source_.files.size()) source_.files.push_back(std::move(*header));
    add_line("", line);
    if (!open_.contains(index)) add_file(index, is_conditional);
    return true;
  }

  const FindHeader& find_;
  Source source_;
  /// These files are being added, or need not be added again.
  std::set<size_t> open_;
  size_t includes_ = 0;
};

}  // namespace

bool Include::is_built_in() const {
  return std::ranges::count(headers(), name, &Header::name) > 0 || is_a_library_header(name);
}

std::optional<Include> include_in(std::string_view directive) {
  const SourceWords parts = parts_of_directive(directive);
  if (parts[0] != "include" || !(parts[1].starts_with('"') || parts[1] == "<")) return std::nullopt;
  const size_t start = parts[1].data() + 1 - directive.data();
  return Include{std::string(directive.substr(start, directive.find_first_of(">\"\n", start) - start)),
                 parts[1] != "<"};
}

SourcePtr join_source(SourceFile kernel, std::span<const std::string> macros, const FindHeader& find) {
  return std::make_shared<Source>(Joiner(find).join(std::move(kernel), macros));
}

}  // namespace pixelrace::emu
