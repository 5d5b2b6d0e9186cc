#pragma once

#include "app/io/files/input_file.hpp"
#include "app/io/records/format.hpp"
#include "app/io/records/reading.hpp"
#include "app/io/text/cells.hpp"
#include "app/io/text/summary_rows.hpp"

namespace pixelrace {

struct TextColumn {
  /// "_" for a column that is passed over.
  std::string name;
  Scalar type = Scalar::kF64;
  /// The cell counts further cells that follow it, all passed over.
  bool is_list = false;
  /// It names or describes the point, so a word or a missing cell is no damage, but only no value.
  bool is_label = false;
};

/// A row of text for each point.
struct TextTable {
  uint64_t start = 0;
  uint64_t first_line = 1;
  Dialect dialect;
  std::vector<TextColumn> columns;
  /// Rows that come before the points.
  uint64_t skipped_rows = 0;
  /// Where a header says how many rows are points.
  std::optional<uint64_t> point_rows;
  /// The header names other rows after those. Otherwise any more points were added without being counted.
  bool has_later_rows = false;
  /// The number on a count line before the first row. Further count lines may then begin further scans.
  std::optional<uint64_t> first_count;
  /// Files joined end to end repeat their header.
  std::string header_line;
  /// As in CSV, a quoted cell may hold line breaks.
  bool has_quoted_breaks = false;
  /// A row may go on after its columns, with any number of cells.
  bool has_tails = false;
  /// Where a spreadsheet may have added some. They are passed over.
  std::optional<SummaryRows> summary_rows;
};

std::vector<TextColumn> columns_named(const std::vector<std::string>& names);

/// The layout of the records into which the rows are parsed.
RecordLayout layout_of(const std::vector<TextColumn>& columns);

/// The columns must include x, y and z.
Reading read_text_records(const InputFile& file, const TextTable& table, Progress& progress);

/// A point at the middle of each cell. Nothing if the file does not begin as a grid does.
std::optional<Reading> read_esri_grid(const InputFile& file, const ReadOptions& options, Progress& progress);

}  // namespace pixelrace
