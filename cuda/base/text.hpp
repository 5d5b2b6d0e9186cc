// Reading lists and numbers that people have typed.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace pixelrace {

inline std::string_view trimmed(std::string_view text, std::string_view unwanted = " \t\r") {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

/// Gives the items between the separators, without the blanks around them. A blank list has none.
inline std::vector<std::string> split(std::string_view list, char separator) {
  std::vector<std::string> items;
  if (trimmed(list).empty()) return items;
  for (size_t start = 0, end = 0; end != list.npos; start = end + 1) {
    end = list.find(separator, start);
    items.emplace_back(trimmed(list.substr(start, end - start)));
  }
  return items;
}

/// Gives nothing unless all of `text` is the number.
template <class Number>
std::optional<Number> number_in(std::string_view text, auto... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

inline std::optional<double> finite_number(std::string_view text) {
  const std::optional<double> number = number_in<double>(text.substr(text.starts_with('+') ? 1 : 0));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

/// Reads RRGGBB or #RRGGBB.
inline std::optional<unsigned> hex_colour(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  return text.size() == 6 ? number_in<unsigned>(text, 16) : std::nullopt;
}

}  // namespace pixelrace
