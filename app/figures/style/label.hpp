#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <string_view>

namespace pixelrace {

/// A label is formatted text that lives on the stack, so that a steady frame allocates nothing.
class Label {
 public:
  template <class... Arguments>
  explicit Label(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(fmt::appender(text_), format, std::forward<Arguments>(arguments)...);
    text_.push_back('\0');
  }
  operator const char*() const { return text_.data(); }
  const char* c_str() const { return text_.data(); }

 private:
  fmt::memory_buffer text_;
};

/// This mark follows the name of whatever the CPU only simulates.
inline const char* simulated_mark(bool simulated) { return simulated ? " (simulated)" : ""; }

/// The result points into `path`.
inline const char* file_name(const std::string& path) {
  return path.c_str() + (path.find_last_of("/\\") + 1);
}

/// Formats a count as 1,234,567.
inline auto grouped(uint64_t count) { return fmt::group_digits(count); }

/// Formats a coordinate or an attribute with the digits that its file gave it, and no rounding noise.
inline Label file_number(double value) {
  const bool is_short = std::string_view(Label("{:.13g}", value)).size() < 13;
  const bool is_float = std::fabs(value) < 1e30 && static_cast<float>(value) == value;
  return is_float && !is_short ? Label("{}", static_cast<float>(value)) : Label("{:.13g}", value);
}

/// Formats a value with enough decimals to resolve a thousandth of `span`.
inline Label rounded_number(double value, double span) {
  const double decimals = span > 0 ? std::ceil(-std::log10(span / 1000)) : 3;
  if (decimals > 12 || std::fabs(value) >= 1e12) return Label("{:.5g}", value);
  const double step = std::pow(10.0, -std::fmax(decimals, 0));
  return Label("{:.13g}", std::round(value / step) * step + 0.0);
}

}  // namespace pixelrace
