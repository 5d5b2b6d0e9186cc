// Reading lists and numbers that people have typed.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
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

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  return lower;
}

/// Gives how many letters must be added, dropped or replaced to make one word of the other.
inline size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

/// Reads RRGGBB or #RRGGBB.
inline std::optional<unsigned> hex_colour(std::string_view text) {
  if (text.starts_with('#')) text.remove_prefix(1);
  return text.size() == 6 ? number_in<unsigned>(text, 16) : std::nullopt;
}

}  // namespace pixelrace
