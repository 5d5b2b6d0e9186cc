#include "app/kernel/highlighting.hpp"

#include <algorithm>
#include <cctype>
#include <string>

namespace pixelrace {
namespace {

constexpr std::string_view kKeywords =
    " asm auto break case class const constexpr continue default define do else endif enum extern for goto "
    "if ifdef "
    "ifndef include inline namespace operator pragma reinterpret_cast return sizeof static static_cast "
    "struct switch "
    "template typedef typename union using volatile while ";
constexpr std::string_view kTypes =
    " Frame bool char dim double float int long longlong short signed uchar uint ulong ulonglong unsigned "
    "ushort void ";
constexpr std::string_view kCudaNames = " blockDim blockIdx gridDim threadIdx warpSize ";

bool is_among(std::string_view word, std::string_view list) {
  return list.find(" " + std::string(word) + " ") != list.npos;
}

Ink ink_of(std::string_view word) {
  if (std::isdigit(static_cast<unsigned char>(word[0])) != 0 || word == "true" || word == "false")
    return Ink::kLiteral;
  if (word.starts_with("__") || word.starts_with("atomic") || is_among(word, kCudaNames)) return Ink::kCuda;
  if (word.ends_with("_t") || is_among(word.substr(0, word.find_last_not_of("1234") + 1), kTypes))
    return Ink::kType;
  return is_among(word, kKeywords) ? Ink::kKeyword : Ink::kPlain;
}

/// The length and the ink of what `rest` begins with.
std::pair<size_t, Ink> next_token(std::string_view rest) {
  if (rest.starts_with("//")) return {rest.find('\n'), Ink::kComment};
  if (rest.starts_with("/*")) return {std::min(rest.find("*/", 2), rest.size()) + 2, Ink::kComment};
  if (rest[0] == '"' || rest[0] == '\'') {
    size_t end = 1;
    while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n') end += rest[end] == '\\' ? 2 : 1;
    return {end + 1, Ink::kLiteral};
  }
  const size_t length = std::ranges::find_if_not(rest, is_word_byte) - rest.begin();
  return length == 0 ? std::pair(size_t{1}, Ink::kPlain) : std::pair(length, ink_of(rest.substr(0, length)));
}

}  // namespace

bool is_word_byte(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return std::isalnum(code) != 0 || code == '_' || code > 127;
}

std::vector<Ink> highlight(std::string_view text) {
  std::vector<Ink> inks;
  while (inks.size() < text.size()) {
    const auto [length, ink] = next_token(text.substr(inks.size()));
    inks.insert(inks.end(), std::min(length, text.size() - inks.size()), ink);
  }
  return inks;
}

}  // namespace pixelrace
