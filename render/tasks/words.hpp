#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace {

/// Gives nothing unless all of `text` is the number.
template <class Number>
std::optional<Number> number_in(std::string_view text, auto... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// Gives the bits of a number as a parameter of this type holds it, or nothing if it does not fit.
inline std::optional<emu::Word> bits_in(std::string_view text, emu::Type type) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (type.is_float()) {
    if (text.ends_with('f') && !text.ends_with("inf")) text.remove_suffix(1);
    const std::optional<double> number = number_in<double>(text);
    if (!number) return std::nullopt;
    return type == emu::kF32 ? emu::word_of(static_cast<float>(*number)) : emu::word_of(*number);
  }
  // PTX does not say whether an integer parameter has a sign.
  if (const auto negative = number_in<int64_t>(text); negative && *negative < 0) {
    const emu::Word word = emu::word_of(*negative);
    return emu::extended(word, {emu::Type::Kind::kSigned, type.bytes}) == word ? std::optional(word)
                                                                               : std::nullopt;
  }
  const std::optional<emu::Word> word =
      text.starts_with("0x") ? number_in<emu::Word>(text.substr(2), 16) : number_in<emu::Word>(text);
  return word && emu::extended(*word, {emu::Type::Kind::kUnsigned, type.bytes}) == *word ? word
                                                                                         : std::nullopt;
}

/// Gives the items between the separators, without the spaces around them.
inline std::vector<std::string> split(std::string_view list, char separator) {
  std::vector<std::string> items;
  if (list.find_first_not_of(' ') == list.npos) return items;
  for (size_t start = 0, end = 0; end != list.npos; start = end + 1) {
    end = list.find(separator, start);
    std::string_view item = list.substr(start, end - start);
    item.remove_prefix(std::min(item.find_first_not_of(' '), item.size()));
    items.emplace_back(item.substr(0, item.find_last_not_of(' ') + 1));
  }
  return items;
}

}  // namespace pixelrace
