#include "cuda/emulator/compiler/source_words.hpp"

#include <algorithm>
#include <cctype>

namespace pixelrace::emu {
namespace {

bool is_of_a_name(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

size_t up_to(std::string_view text, std::string_view end) {
  return std::min(text.find(end, 2), text.size()) + end.size();
}

/// Gives the length up to `end` or to the end of the line, unless a backslash escapes that.
size_t escaped_up_to(std::string_view text, char end) {
  size_t at = 1;
  while (at < text.size() && text[at] != end && text[at] != '\n') {
    const std::string_view rest = text.substr(at);
    at += end == '\n' && rest.starts_with("/*") ? up_to(rest, "*/") : text[at] == '\\' ? 2 : 1;
  }
  return at + 1;
}

size_t length_of_a_word(std::string_view text) {
  for (const std::string_view prefix : {"R\"", "LR\"", "uR\"", "UR\"", "u8R\""}) {
    if (!text.starts_with(prefix)) continue;
    const std::string_view rest = text.substr(prefix.size(), 17);
    return up_to(text, ')' + std::string(rest.substr(0, rest.find('('))) + '"');
  }
  if (text[0] == '"' || text[0] == '\'') return escaped_up_to(text, text[0]);
  if (text[0] == '#') return escaped_up_to(text, '\n');
  // A quote within a number only groups its digits.
  const bool is_a_number = text[0] >= '0' && text[0] <= '9';
  const auto goes_on = [&](char letter) { return is_of_a_name(letter) || (is_a_number && letter == '\''); };
  return std::ranges::find_if_not(text, goes_on) - text.begin();
}

}  // namespace

bool is_a_name(std::string_view word) { return is_of_a_name(word.at(0)); }

SourceWords source_words(std::string_view text) {
  SourceWords words;
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("//") || text.starts_with("/*")) {
      length = up_to(text, text[1] == '/' ? "\n" : "*/");
    } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0) {
      length = std::max<size_t>(length_of_a_word(text), 1);
      words.push_back(text.substr(0, length));
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return words;
}

}  // namespace pixelrace::emu
