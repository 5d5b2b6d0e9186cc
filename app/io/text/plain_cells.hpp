// The quick way through the usual row: bare numbers and words, with no quotes and no empty cells.
#pragma once

#include <array>
#include <cmath>

#include <algorithm>
#include "app/io/records/scalar.hpp"
#include "app/io/text/cells.hpp"

namespace pixelrace {

/// Each step gives false at anything unusual, and the row is then left to CellReader.
class PlainCellReader {
 public:
  /// How many zero bytes must follow the text. They stop every loop, so none has to check for the end.
  static constexpr std::size_t kPadding = 8;

  PlainCellReader(std::string_view text, Dialect dialect)
      : at_(text.data()), end_(text.data() + text.size()), dialect_(dialect) {
    skip_blanks();
  }

  const char* position() const { return at_; }

  bool read_number(double& number) {
    const char* start = at_;
    const bool negative = *at_ == '-';
    at_ += negative;
    std::uint64_t digits = 0;
    const std::size_t whole = read_digits(digits);
    std::size_t decimals = 0;
    if (*at_ == (dialect_.decimal_mark == ',' ? ',' : '.')) {
      ++at_;
      decimals = read_digits(digits);
    }
    if (whole == 0 || whole + decimals >= kPowers.size() || *at_ == 'e' || *at_ == 'E') {
      at_ = parse_leading_number(start, end_, dialect_.decimal_mark, number);
      return at_ != start;
    }
    // The digits and the power of ten are both exact in a double, so one division rounds correctly.
    const double size =
        static_cast<double>(static_cast<std::int64_t>(digits)) / static_cast<double>(kPowers[decimals]);
    number = std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | std::uint64_t{negative} << 63);
    return true;
  }

  bool skip_word() {
    // Below '+' lie blanks, quotes and most marks that begin a comment.
    if (*at_ < '+' || *at_ == '/' || *at_ == ',' || *at_ == ';' || *at_ == '|') return false;
    while (*at_ > ' ' && *at_ != dialect_.delimiter) ++at_;
    return true;
  }

  bool skip_delimiter() {
    if (*at_ == dialect_.delimiter) {
      ++at_;
    } else {
      const char* start = at_;
      skip_blanks();
      if (dialect_.delimiter == ' ') return at_ != start;
      if (*at_++ != dialect_.delimiter) return false;
    }
    skip_blanks();
    return true;
  }

  bool skip_line_end(char line_end) {
    while (*at_ != line_end && (*at_ == ' ' || *at_ == '\t' || *at_ == '\r' || *at_ == dialect_.delimiter))
      ++at_;
    return *at_++ == line_end;
  }

 private:
  static constexpr auto kPowers = [] {
    std::array<std::int64_t, 16> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
    return powers;
  }();

  void skip_blanks() {
    while (*at_ == ' ' || (*at_ == '\t' && dialect_.delimiter != '\t')) ++at_;
  }

  /// Takes eight bytes at a time, since a branch for each digit would be mispredicted at the last.
  std::size_t read_digits(std::uint64_t& value) {
    constexpr std::uint64_t kEachByte = 0x0101010101010101;
    const char* start = at_;
    for (int count = 8; count == 8; at_ += count) {
      std::uint64_t lanes = load<std::uint64_t>(at_) ^ ('0' * kEachByte);
      const std::uint64_t above_nine = ((lanes + (0x80 - 10) * kEachByte) | lanes) & (0x80 * kEachByte);
      count = std::countr_zero(above_nine) / 8;
      if (count == 0) break;
      // With the digits moved to the top, neighbours are joined into pairs, fours and an eight.
      lanes <<= 64 - 8 * count;
      lanes = (lanes * (1 + (10 << 8)) >> 8) & 0x00FF00FF00FF00FF;
      lanes = (lanes * (1 + (100 << 16)) >> 16) & 0x0000FFFF0000FFFF;
      value = value * kPowers[count] + (lanes * (1 + (10000ULL << 32)) >> 32);
    }
    return at_ - start;
  }

  const char* at_;
  const char* end_;
  Dialect dialect_;
};

}  // namespace pixelrace
