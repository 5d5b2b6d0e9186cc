// Plain text has no standard. Its first lines show the delimiter, the header and where the points begin.
#pragma once

#include "app/io/text/columns.hpp"
#include "app/io/text/records.hpp"

namespace pixelrace {

struct TextSurvey {
  /// Complete but for its columns.
  TextTable table;
  /// The columns' names in the header, if there is one.
  std::vector<std::string> names;
  /// The header's line if it does not name x, y and z; otherwise 0.
  uint64_t unknown_header_line = 0;
  /// Several have more numbers than is usual.
  bool rows_differ = false;
  /// Unlike the notes that come with a scan.
  bool is_mostly_points = false;
  /// Empty if no row could be a point.
  std::vector<ColumnSample> columns;
};

TextSurvey survey_text(const InputFile& file);

}  // namespace pixelrace
