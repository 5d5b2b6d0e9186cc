#include "app/io/text/summary_rows.hpp"

#include <array>

#include "app/io/files/strings.hpp"
#include "app/io/text/cells.hpp"
#include "app/io/text/lines.hpp"

namespace pixelrace {
namespace {

/// The cell in lower case, less any colon and any remark in brackets.
std::string summary_label(std::string_view cell) {
  return lower_case(trimmed(cell.substr(0, cell.find_first_of("(:=")), " .*"));
}

/// It matches "Total", and "Line 2 Total" from a spreadsheet's subtotals.
bool names_a_total(std::string_view label) {
  return label.ends_with(" total") || label == "total" || label == "totals" || label == "subtotal" ||
         label == "sub-total";
}

bool names_a_statistic(std::string_view label) {
  constexpr std::array kWords = {"total",    "totals",     "subtotal",      "grand",   "sum",     "sums",
                                 "summary",  "average",    "averages",      "avg",     "mean",    "median",
                                 "mode",     "min",        "max",           "minimum", "maximum", "count",
                                 "range",    "std",        "stdev",         "stddev",  "sd",      "standard",
                                 "variance", "rms",        "centroid",      "overall", "summe",   "gesamt",
                                 "ergebnis", "mittelwert", "somme",         "moyenne", "suma",    "promedio",
                                 "totale",   "totaal",     "gesamtergebnis"};
  const std::string_view first_word = label.substr(0, label.find_first_of(" ."));
  // "Max 2" is more likely a point's name.
  return names_a_total(label) || (std::ranges::count(kWords, first_word) > 0 && label != "total station" &&
                                  label.find_first_of("0123456789") == std::string_view::npos);
}

std::string first_label(std::string_view line, char delimiter) {
  for (CellReader cells(line, {delimiter}); !cells.done();) {
    if (const std::string_view cell = cells.next(); !cell.empty()) return summary_label(cell);
  }
  return {};
}

/// A column of descriptions may hold the label too.
bool is_a_footer_row(std::string_view line, char delimiter) {
  const std::vector<std::string_view> cells = split_cells(line, delimiter);
  return names_a_statistic(first_label(line, delimiter)) ||
         (!cells.empty() && names_a_total(summary_label(cells.back())));
}

}  // namespace

SummaryRows::SummaryRows(const InputFile& file, char delimiter, char line_end)
    : delimiter_(delimiter), footer_(file.size()) {
  constexpr uint64_t kLongestFooter = 16 << 10;
  const uint64_t start = file.size() - std::min(file.size(), kLongestFooter);
  const std::string tail = file.read_up_to(start, kLongestFooter);
  for (std::string_view rest = tail; !rest.empty();) {
    const uint64_t offset = start + (rest.data() - tail.data());
    const std::string_view line = take_line(rest, line_end);
    if (!is_row(line)) continue;
    // To a surveyor, "SD" is a storm drain. As a deviation it follows a mean.
    const bool is_a_drain = footer_ == file.size() && first_label(line, delimiter) == "sd";
    footer_ = is_a_footer_row(line, delimiter) && !is_a_drain ? std::min(footer_, offset) : file.size();
  }
}

bool SummaryRows::include(std::string_view line, uint64_t offset) const {
  return is_row(line) && (offset >= footer_ || names_a_total(first_label(line, delimiter_)));
}

}  // namespace pixelrace
