#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <vector>

namespace pixelrace::emu {

/// Nothing unless all of `text` is the number.
template <class Number>
std::optional<Number> whole_of(std::string_view text, auto... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// The items between the separators, without the spaces around them.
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

}  // namespace pixelrace::emu
