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
};

class CellReader {
 public:
  CellReader(std::string_view line, Dialect dialect);

  bool done() const { return done_; }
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

  const char* at_;
  const char* end_;
  Dialect dialect_;
  bool done_ = false;
};

/// Empty cells at the end are left off.
std::vector<std::string_view> split_cells(std::string_view line, char delimiter);

/// "NA", "null" and the like give NaN.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

}  // namespace pixelrace
