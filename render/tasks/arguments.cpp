#include "render/tasks/arguments.hpp"

#include <fmt/format.h>

#include "cuda/base/error.hpp"
#include "cuda/base/text.hpp"
#include "cuda/emulator/ptx/narrow_float.hpp"

namespace pixelrace {
namespace {

class ArgumentReader {
 public:
  explicit ArgumentReader(std::string_view list) : all_(list), rest_(list) {}

  /// Reads up to `closer` and past it, or to the end if that is empty.
  std::vector<Argument> items(std::string_view closer, int depth) {
    constexpr int kDeepest = 16;
    if (depth > kDeepest) fail("fewer brackets", rest_);
    std::vector<Argument> all;
    while (closer.empty() ? !trimmed(rest_).empty() : !take(closer)) {
      if (!all.empty() && !take(","))
        fail(closer.empty() ? "a comma" : fmt::format("a comma or \"{}\"", closer), rest_);
      all.push_back(item(closer, depth));
    }
    return all;
  }

 private:
  bool take(std::string_view sign) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size()));
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }
  std::string_view next_word(std::string_view closer) const {
    return trimmed(rest_.substr(0, rest_.find_first_of("," + std::string(closer))));
  }
  [[noreturn]] static void fail(std::string_view expected, std::string_view found) {
    throw UsageError(fmt::format("expected {}, found {}", expected,
                                 found.empty() ? "nothing" : fmt::format("\"{}\"", found.substr(0, 40))));
  }

  Argument item(std::string_view closer, int depth) {
    take("");
    const size_t start = all_.size() - rest_.size();
    // A file's name may start with a bracket too.
    const std::string_view word = next_word(closer);
    const bool is_file = word.ends_with(".npy") && word.find_first_of("]}") != word.npos;
    Argument made{};
    if (!is_file && take("{")) {
      made = {.kind = Argument::Kind::kStruct, .items = items("}", depth + 1)};
    } else if (!is_file && take("[")) {
      made = {.kind = Argument::Kind::kList, .items = items("]", depth + 1)};
      if (take("*") && take("")) {
        made.count = count_in(next_word(closer), all_.substr(start));
        rest_.remove_prefix(next_word(closer).size());
      }
    } else {
      made = atom(word);
      rest_.remove_prefix(word.size());
    }
    made.text = trimmed(all_.substr(start, all_.size() - rest_.size() - start));
    made.start = start;
    return made;
  }

  static uint64_t count_in(std::string_view text, std::string_view whole) {
    const std::optional<uint64_t> count = number_in<uint64_t>(text);
    if (!count) fail("a whole number as the count", whole);
    return count.value_or(0);
  }

  static Argument atom(std::string_view word) {
    if (word.ends_with(".npy")) return {Argument::Kind::kFile};
    if (word == "true" || word == "false" || bits_in(word, emu::kF64) || bits_in(word, emu::kU64))
      return {Argument::Kind::kNumber};
    const std::vector<std::string> parts = split(word, ':');
    if (parts.size() == 2 && (parts[0] == "zeros" || parts[0] == "unwritten"))
      return {.kind = parts[0] == "zeros" ? Argument::Kind::kZeros : Argument::Kind::kUnwritten,
              .count = count_in(parts[1], word)};
    if (parts.size() < 2 || parts[0] != "random")
      fail("a number, [a list], {a struct}, zeros:BYTES, random:COUNT, unwritten:COUNT or a .npy file", word);
    Argument made{.kind = Argument::Kind::kRandom, .count = count_in(parts[1], word)};
    for (size_t i = 2; i < parts.size(); ++i) {
      const std::string_view part = parts[i];
      if (const size_t dots = part.find(".."); dots != part.npos && dots > 0 && made.low.empty()) {
        made.low = part.substr(0, dots);
        made.high = part.substr(dots + 2);
      } else if (made.seed || !part.starts_with("seed=") ||
                 !(made.seed = number_in<uint64_t>(part.substr(5)))) {
        fail("random:COUNT, and then perhaps :LOW..HIGH and :seed=N", word);
      }
    }
    return made;
  }

  std::string_view all_, rest_;
};

void collect_files(const std::vector<Argument>& arguments, std::vector<const Argument*>& files) {
  for (const Argument& argument : arguments) {
    if (argument.kind == Argument::Kind::kFile) files.push_back(&argument);
    collect_files(argument.items, files);
  }
}

}  // namespace

std::vector<Argument> parse_arguments(std::string_view list) { return ArgumentReader(list).items("", 0); }

std::string with_files_renamed(const std::string& list,
                               const std::function<std::string(const std::string&)>& rename) {
  std::vector<Argument> arguments;
  try {
    arguments = parse_arguments(list);
  } catch (const UsageError&) {
    return list;
  }
  std::vector<const Argument*> files;
  collect_files(arguments, files);
  std::string renamed = list;
  for (auto file = files.rbegin(); file != files.rend(); ++file)
    renamed.replace((*file)->start, (*file)->text.size(), rename((*file)->text));
  return renamed;
}

std::optional<emu::Word> bits_in(std::string_view text, emu::Type type) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (type.is_float()) {
    if (text.ends_with('f') && !text.ends_with("inf")) text.remove_suffix(1);
    const std::optional<double> number = number_in<double>(text);
    if (!number) return std::nullopt;
    return emu::word_of_real(*number, type);
  }
  // As in C, -1 may stand for an unsigned number's all ones, and hexadecimal digits for a signed one's bits.
  const bool is_negative = text.starts_with('-'), is_hex = text.starts_with("0x");
  if (is_negative) type.kind = emu::Type::Kind::kSigned;
  if (is_hex) type.kind = emu::Type::Kind::kUnsigned;
  const std::optional<emu::Word> word = is_hex ? number_in<emu::Word>(text.substr(2), 16)
                                        : type.is_signed()
                                            ? std::optional<emu::Word>(number_in<int64_t>(text))
                                            : number_in<emu::Word>(text);
  return word && emu::extended(*word, type) == *word ? word : std::nullopt;
}

}  // namespace pixelrace
