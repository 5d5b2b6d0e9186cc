// Plain text has no standard. Its first lines show the delimiter, the header and where the points begin.
#pragma once

#include "app/io/text/columns.hpp"
#include "app/io/text/records.hpp"

namespace pixelrace {

struct TextSurvey {
  /// Complete but for its columns.
  TextTable table;
  /// From the header, if there is one that names x, y and z.
  std::vector<std::string> names;
  /// The number of a line that looks like a header but does not name them, or 0.
  uint64_t unknown_header_line = 0;
  /// Empty if no row could be a point.
  std::vector<ColumnSample> columns;
};

TextSurvey survey_text(const InputFile& file);

}  // namespace pixelrace
