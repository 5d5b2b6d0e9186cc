// Small helpers for the words that files hold.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pixelrace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  return lower;
}

inline std::string lower_extension(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

inline std::string_view trimmed(std::string_view text, std::string_view unwanted = " \t\r") {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

inline std::optional<std::uint64_t> parse_count(std::string_view text) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return count;
}

/// The start of `text` in quotes, safe to show whatever bytes it holds.
std::string excerpt(std::string_view text);

/// `text` with whatever is not UTF-8 replaced.
std::string valid_utf8(std::string_view text);

/// With LF in place of each CRLF or CR.
std::string with_plain_line_ends(std::string_view text);

/// Finite numbers between commas or white space, in brackets or not; nothing if the text holds anything else.
std::optional<std::vector<double>> parse_numbers(std::string_view text);

}  // namespace pixelrace
