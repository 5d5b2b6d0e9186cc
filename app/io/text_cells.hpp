// Splits a line of text into cells and reads their numbers.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace pixelrace {

struct Dialect {
  /// A space stands for any run of spaces and tabs.
  char delimiter = ' ';
  /// '.', ',' or 0 for either.
  char decimal_mark = '.';
};

class CellReader {
 public:
  CellReader(std::string_view line, Dialect dialect);

  bool done() const { return done_; }
  const char* position() const { return at_; }
  /// Less its quotes and the blanks around it.
  std::string_view next();
  /// An empty cell gives NaN. Returns false, and stays at the cell, if it is not a number.
  bool next_number(double& number);

 private:
  bool is_blank(char letter) const {
    return letter == ' ' || letter == '\r' || (letter == '\t' && dialect_.delimiter != '\t');
  }
  const char* past_blanks(const char* from) const;
  /// Moves to the next cell, if this one can end at `from`.
  bool end_cell(const char* from);
  bool next_unusual_number(double& number);

  const char* at_;
  const char* end_;
  Dialect dialect_;
  bool done_ = false;
};

inline CellReader::CellReader(std::string_view line, Dialect dialect)
    : at_(line.data()), end_(line.data() + line.size()), dialect_(dialect) {
  at_ = past_blanks(at_);
  done_ = at_ == end_;
}

inline const char* CellReader::past_blanks(const char* from) const {
  while (from != end_ && is_blank(*from)) ++from;
  return from;
}

inline bool CellReader::end_cell(const char* from) {
  const char* next = past_blanks(from);
  if (next == end_) {
    done_ = true;
  } else if (*next == dialect_.delimiter) {
    next = past_blanks(next + 1);
  } else if (dialect_.delimiter != ' ' || next == from) {
    return false;
  }
  at_ = next;
  return true;
}

inline bool CellReader::next_number(double& number) {
  // Most numbers are short decimals. Their digits and the power of ten are both exact in a double, so one
  // division rounds correctly, and sooner than the general parser does.
  static constexpr std::array kPowers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                         1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool negative = at_ != end_ && *at_ == '-';
  const char* at = at_ + negative;
  std::uint64_t digits = 0;
  const auto read_digits = [&] {
    const char* first = at;
    for (; at != end_ && *at >= '0' && *at <= '9'; ++at) digits = digits * 10 + (*at - '0');
    return static_cast<std::size_t>(at - first);
  };
  const std::size_t whole = read_digits();
  std::size_t decimals = 0;
  if (at != end_ && *at == (dialect_.decimal_mark == ',' ? ',' : '.')) {
    ++at;
    decimals = read_digits();
  }
  if (whole == 0 || whole + decimals >= kPowers.size() || !end_cell(at)) return next_unusual_number(number);
  number = std::copysign(static_cast<double>(static_cast<std::int64_t>(digits)) / kPowers[decimals],
                         negative ? -1.0 : 1.0);
  return true;
}

/// Empty cells at the end are left off.
std::vector<std::string_view> split_cells(std::string_view line, char delimiter);

/// "NA", "null" and the like give NaN.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

}  // namespace pixelrace
