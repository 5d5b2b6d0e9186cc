// Splits a line of text into cells and reads their numbers.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace pixelrace {

struct Dialect {
  /// A space stands for any run of spaces and tabs.
  char delimiter = ' ';
  /// '.', ',' or 0 for either.
  char decimal_mark = '.';
  /// What the file has shown to stand between thousands, or 0.
  char thousands_mark = 0;
};

class CellReader {
 public:
  CellReader(std::string_view line, Dialect dialect);

  bool done() const { return done_; }
  const char* position() const { return at_; }
  /// Takes the next cell, less its quotes and the blanks around it.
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

/// Empty cells at the end are left off.
std::vector<std::string_view> split_cells(std::string_view line, char delimiter);

/// Returns where the number ends, or `begin` if there is none.
const char* parse_leading_number(const char* begin, const char* end, char decimal_mark, double& number);

/// Such as #N/A or #DIV/0!, which a spreadsheet saves in place of a number.
bool begins_with_sheet_error(std::string_view text);

/// A number with separators between its thousands, such as 2,500.5 or 1'000.
struct GroupedNumber {
  double value = 0;
  /// A space stands for any that is not a point or a comma.
  char thousands_mark = 0;
  /// 0 if it is whole.
  char decimal_mark = 0;
  /// Unlike 2,500, it can be read no other way.
  bool is_certain = false;
};
std::optional<GroupedNumber> parse_grouped_number(std::string_view cell);

/// "NA", "null" and the like give NaN.
std::optional<double> parse_number(std::string_view cell, char decimal_mark, char thousands_mark = 0);

}  // namespace pixelrace
