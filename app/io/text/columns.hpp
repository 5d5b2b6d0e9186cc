// Names the columns of a text file that has no header, or none that names x, y and z.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/io/files/input_file.hpp"
#include "app/io/records/layout.hpp"

namespace pixelrace {

/// The names in a --columns list, with "_" for one to pass over. Throws UsageError unless x, y and z are
/// there. A name may end in a type, as "x:float64" does, which only binary files need.
std::vector<std::string> parse_column_list(const std::string& list);
std::optional<Scalar> type_in_column_name(std::string_view name);
std::vector<std::string> without_types(std::vector<std::string> names);

/// A column's numbers in the first rows of a file.
struct ColumnSample {
  std::vector<double> values;
  /// Mostly words rather than numbers.
  bool is_text = false;
  bool is_empty = false;
  bool has_words = false;
  /// Mostly numbers, or what is left of damaged ones.
  bool has_figures = false;
  /// The most digits after a decimal mark, and the most significant ones.
  size_t decimals = 0, digits = 0;
  /// Each cell could be what follows a thousands separator, as 500.25 could. Some begin with 0.
  bool has_three_digits = true, has_leading_zero = false;
};

/// Whether the name is one that a point's number, name or description goes by.
bool names_a_label(std::string_view name);

/// "--columns" and these names, in a form that needs no quotes in a shell.
std::string columns_flag(std::vector<std::string> names);

/// Fails where the coordinates or the colours could as well be in other columns, naming the flag for each.
std::vector<std::string> guess_columns(const InputFile& file, const std::vector<ColumnSample>& columns);

/// Names the likeliest flag: the header's names, with x, y and z for the first numbers that have no other
/// role.
[[noreturn]] void refuse_header(const InputFile& file, const std::vector<ColumnSample>& columns,
                                const std::vector<std::string>& header, uint64_t line);

/// How many of these columns of numbers may come before x. Three at least are left. It is 0 unless the values
/// give a reason: x, y and z are written alike, are of like size, and do not count the rows.
size_t count_leading_columns(std::span<const ColumnSample* const> columns);

/// Whether both look like map coordinates, and the first is the larger, as a northing most often is.
bool may_be_northing_first(const ColumnSample& first, const ColumnSample& second);

}  // namespace pixelrace
