#include "app/io/text/survey.hpp"

#include <map>
#include <span>

#include <algorithm>
#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/text/lines.hpp"

namespace pixelrace {
namespace {

/// Ties between them go to the earlier.
constexpr std::string_view kDelimiters = ";\t,| ";

struct Line {
  std::string_view text;
  uint64_t offset = 0;
  uint64_t number = 0;
  std::vector<std::string_view> cells;
  size_t numbers = 0;
  size_t words = 0;

  void split(char delimiter) {
    cells = is_row(text) ? split_cells(text, delimiter) : std::vector<std::string_view>();
    cells.erase(std::find_if(cells.begin(), cells.end(),
                             [](auto cell) { return cell.starts_with("# ") || cell == "#" || cell == "//"; }),
                cells.end());
    numbers = std::ranges::count_if(cells, [](auto cell) { return parse_number(cell, 0).has_value(); });
    words = cells.size() - numbers - std::ranges::count(cells, "");
  }
  bool could_be_a_point() const { return numbers >= 3; }
};

std::vector<Line> first_lines(const InputFile& file, std::string_view start) {
  constexpr size_t kSampleRows = 1000;
  if (start.substr(0, 64).find('\0') != std::string_view::npos) {
    file.fail(
        "line 1: expected UTF-8 text, found zero bytes, as in UTF-16 or a binary file; save it as UTF-8");
  }
  std::string_view text = start.substr(start.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  const char line_end = line_end_of(text);
  if (start.size() < file.size()) text = text.substr(0, text.rfind(line_end) + 1);
  if (text.empty() && start.size() < file.size())
    file.fail("line 1: expected lines of at most 1 MiB, found a longer one");
  std::vector<Line> lines;
  size_t rows = 0;
  for (uint64_t number = 1; !text.empty() && rows < kSampleRows; ++number) {
    const std::string_view line = take_row(text, line_end, kDelimiters);
    rows += is_row(line);
    if (is_row(line) || is_comment(line))
      lines.push_back({line, uint64_t(line.data() - start.data()), number});
    number += std::ranges::count(line, line_end);
  }
  return lines;
}

/// The commonest number of cells among the lines that could be points, and how many lines have it.
std::pair<size_t, size_t> usual_width(std::span<const Line> lines) {
  std::map<size_t, size_t> lines_by_width;
  std::pair<size_t, size_t> usual;
  for (const Line& line : lines) {
    if (!line.could_be_a_point()) continue;
    const size_t count = ++lines_by_width[line.cells.size()];
    if (count > usual.second) usual = {line.cells.size(), count};
  }
  return usual;
}

/// Leaves the lines split by the delimiter that makes the most of them into like rows of numbers.
char choose_delimiter(std::vector<Line>& lines) {
  char best = ' ';
  std::array<int64_t, 3> best_score{};
  for (const char delimiter : kDelimiters) {
    std::array<int64_t, 3> score{};
    for (Line& line : lines) {
      line.split(delimiter);
      if (!line.could_be_a_point()) continue;
      score[0] += 1;
      score[1] += static_cast<int64_t>(line.numbers);
    }
    score[2] = static_cast<int64_t>(usual_width(lines).second);
    if (score > best_score) std::tie(best, best_score) = std::pair(delimiter, score);
  }
  if (best_score[0] == 0 && !lines.empty()) {
    // So that the message about the first row can point at a cell.
    best = kDelimiters[std::min(kDelimiters.size() - 1, kDelimiters.find_first_of(lines.back().text))];
  }
  for (Line& line : lines) line.split(best);
  return best;
}

/// The names on a line that includes x, y and z. Its delimiter need not be that of the rows.
std::vector<std::string> header_names(std::string_view line, char row_delimiter) {
  line.remove_prefix(std::min(line.find_first_not_of(is_comment(line) ? "#/% \t" : ""), line.size()));
  for (const char delimiter : row_delimiter + std::string(kDelimiters)) {
    std::vector<std::string> names;
    for (const std::string_view cell : split_cells(line, delimiter)) {
      const bool is_unit = delimiter == ' ' && (cell.starts_with('[') || cell.starts_with('('));
      if (!is_unit) names.emplace_back(cell.empty() ? "_" : trimmed(cell, "/,"));
    }
    if (layout_of(columns_named(names)).has_position()) return names;
  }
  return {};
}

size_t decimals_of(std::string_view number) {
  const size_t mark = number.find_last_of(".,");
  if (mark == std::string_view::npos) return 0;
  return std::min(number.find_first_not_of("0123456789", mark + 1), number.size()) - mark - 1;
}

size_t significant_digits(std::string_view number) {
  number = number.substr(0, number.find_first_of("eE"));
  number.remove_prefix(std::min(number.find_first_of("123456789"), number.size()));
  return std::ranges::count_if(number, [](char letter) { return letter >= '0' && letter <= '9'; });
}

/// A number, or what is left of a damaged one. A date or a time is neither.
bool is_figure(std::string_view word) {
  const auto count = [&](std::string_view letters) {
    return std::ranges::count_if(word,
                                 [&](char letter) { return letters.find(letter) != std::string_view::npos; });
  };
  const bool is_dotted_date =
      word.size() == 10 && count(".") == 2 && (word[2] == word[5] || word[4] == word[7]);
  const bool is_dashed_date = count("-") >= 2 && count(".") == 0;
  return count("0123456789") > 0 && 2 * count("0123456789.-") > std::ssize(word) && count(":/") == 0 &&
         !is_dotted_date && !is_dashed_date;
}

/// Whether a line just above the points is more like one of them, however spoiled, than like a title.
bool is_spoiled_row(const Line& line, const Line& usual, char delimiter) {
  if (line.cells.empty() || (line.cells.size() == 1 && number_in<uint64_t>(line.cells[0]))) return false;
  const bool is_as_wide = line.cells.size() == usual.cells.size();
  for (size_t i = 0; is_as_wide && i < line.cells.size(); ++i) {
    const size_t decimals = parse_number(line.cells[i], 0) ? decimals_of(line.cells[i]) : 0;
    if (decimals > 0 && (delimiter != ' ' || decimals == decimals_of(usual.cells[i]))) return true;
  }
  // A row with a stray word, unless that is marked as the label of what follows.
  if (line.numbers == usual.numbers && line.words == usual.words + 1 &&
      line.text.find_first_of(":=") == std::string_view::npos && decimals_of(line.cells.back()) > 0 &&
      decimals_of(line.cells.back()) == decimals_of(usual.cells.back()))
    return true;
  // The delimiter may be what is wrong.
  std::string spaced(line.text);
  std::ranges::replace_if(
      spaced, [](char letter) { return kDelimiters.find(letter) != std::string_view::npos; }, ' ');
  const std::vector<std::string_view> words = split_cells(spaced, ' ');
  if (words.empty() || !is_figure(words[0])) return false;
  const size_t figures = std::ranges::count_if(words, is_figure);
  return is_as_wide || (figures > 1 && 2 * figures > words.size()) ||
         (decimals_of(line.cells[0]) > 0 && decimals_of(usual.cells[0]) > 0 &&
          words.size() <= usual.cells.size());
}

/// A title may hold numbers too, but a damaged first row must not pass for a title.
bool begins_points(const Line& line, const Line* usual) {
  if (line.numbers < 2) return false;
  if (usual == nullptr) return line.numbers > line.words;
  const auto starts_with_number = [](const Line& row) { return parse_number(row.cells[0], 0).has_value(); };
  if (line.cells.size() == usual->cells.size())
    return line.numbers + 1 >= usual->numbers || line.numbers > line.words;
  return line.words <= usual->words + 1 && starts_with_number(line) == starts_with_number(*usual) &&
         line.numbers > line.words;
}

/// Under a header, only a row of units or of dashes is not yet a point.
bool has_figures(const Line& line) {
  const auto begins_with_digit = [](std::string_view cell) {
    return cell.find_first_of("0123456789") == cell.starts_with('-');
  };
  return line.cells.size() > 1 && (line.numbers > 0 || std::ranges::any_of(line.cells, begins_with_digit));
}

/// `usual` is the first line that is surely a point, if there is one.
size_t find_first_row(std::span<const Line> lines, const Line* usual, char delimiter) {
  const auto is_header = [&](const Line& line) {
    return line.words >= 3 && !header_names(line.text, delimiter).empty();
  };
  const auto limit = usual != nullptr ? lines.begin() + (usual - lines.data()) : lines.end();
  // Whatever precedes a header is a title.
  const auto header = std::find_if(lines.begin(), limit, is_header);
  if (header != limit) return std::find_if(header + 1, limit, has_figures) - lines.begin();
  size_t first = std::ranges::find_if(lines, [&](const Line& line) { return begins_points(line, usual); }) -
                 lines.begin();
  for (size_t above = first; usual != nullptr && above-- > 0;) {
    if (is_spoiled_row(lines[above], *usual, delimiter)) first = above;
    if (first != above && !is_comment(lines[above].text)) break;
  }
  return first;
}

/// For a column that has such as 2,500 and 987, which no writer of three decimals gives together; otherwise
/// 0.
char mark_among_whole_numbers(std::span<const Line> rows, size_t column, char delimiter) {
  char mark = 0;
  size_t marked = 0, hundreds = 0;
  for (const Line& row : rows) {
    const std::string_view cell = column < row.cells.size() ? row.cells[column] : "";
    if (const std::optional<GroupedNumber> number = parse_grouped_number(cell)) {
      mark = number->thousands_mark;
      ++marked;
    }
    hundreds += cell.size() == 3 && number_in<uint64_t>(cell) ? 1 : 0;
  }
  // Points stand between thousands only in the files of spreadsheets that have a decimal comma.
  const bool may_be_one = mark != '.' || delimiter == ';' || delimiter == '\t';
  return marked > 1 && hundreds > 1 && may_be_one ? mark : '\0';
}

/// 2,500 is a decimal, unless a number such as 2,500.5 or its column shows otherwise, and no other
/// speaks against that.
char thousands_mark_of(std::span<const Line> rows, size_t width, char delimiter) {
  char shown = 0;
  std::string decimal_marks;
  for (const Line& row : rows) {
    for (const std::string_view cell : row.cells) {
      if (const std::optional<GroupedNumber> number = parse_grouped_number(cell)) {
        if (number->decimal_mark != 0) {
          shown = number->thousands_mark;
          decimal_marks += number->decimal_mark;
        }
      } else if (decimals_of(cell) > 0 && parse_number(cell, 0)) {
        decimal_marks += cell[cell.find_last_of(".,")];
      }
    }
  }
  for (size_t column = 0; shown == 0 && column < std::min(width, kMaxAttributes); ++column)
    shown = mark_among_whole_numbers(rows, column, delimiter);
  return decimal_marks.find(shown) == std::string::npos ? shown : '\0';
}

std::vector<ColumnSample> sample_columns(std::span<const Line> rows, size_t width, Dialect& dialect) {
  // Bounds the work where one row is vastly wider than the rest.
  rows = rows.first(std::min(rows.size(), 1 + kMaxTextBytes / width));
  dialect.thousands_mark = thousands_mark_of(rows, width, dialect.delimiter);
  std::vector<ColumnSample> columns(width);
  size_t points = 0;
  size_t commas = 0;
  for (size_t i = 0; i < width; ++i) {
    ColumnSample& column = columns[i];
    size_t numbers = 0;
    size_t words = 0;
    size_t figures = 0;
    for (const Line& row : rows) {
      if (!row.could_be_a_point()) continue;
      const std::string_view cell = i < row.cells.size() ? row.cells[i] : "";
      const std::optional<double> number = parse_number(cell, 0, dialect.thousands_mark);
      column.values.push_back(number.value_or(NAN));
      words += !number && !cell.empty();
      figures += is_figure(trimmed(cell, "()"));
      const size_t whole_digits = std::min(cell.find_first_not_of("0123456789"), cell.size());
      column.has_three_digits &= whole_digits == 3;
      if (!number) continue;
      ++numbers;
      points += dialect.thousands_mark != '.' && cell.find('.') != std::string_view::npos;
      commas += dialect.thousands_mark != ',' && cell.find(',') != std::string_view::npos;
      column.decimals = std::max(column.decimals, decimals_of(cell));
      column.digits = std::max(column.digits, significant_digits(cell));
      column.has_leading_zero |= whole_digits > 1 && cell[0] == '0';
    }
    column.has_words = words > 0;
    column.has_figures = 2 * figures > words + numbers;
    column.is_text = words > numbers;
    column.is_empty = words + numbers == 0;
  }
  dialect.decimal_mark = commas > points ? ',' : points > 0 ? '.' : 0;
  // The quick way through a row would take a point between thousands for a decimal one.
  if (dialect.thousands_mark == '.') dialect.decimal_mark = ',';
  // A quoted "1,5" among commas is left to the slower reading of whole cells.
  if (dialect.delimiter == ',') dialect.decimal_mark = commas > points ? 0 : '.';
  return columns;
}

/// Reads the lines before the points, and returns the names in their header, if any.
std::vector<std::string> read_preamble(std::span<const Line> lines, size_t width, TextTable& table) {
  std::vector<std::string> names;
  for (const Line& line : lines) {
    const std::optional<uint64_t> count =
        line.cells.size() == 1 ? number_in<uint64_t>(line.cells[0]) : std::nullopt;
    if (count) table.first_count = count;
    std::vector<std::string> found = header_names(line.text, table.dialect.delimiter);
    // A name such as COLMAP's TRACK[] stands for the rest of the row, however long.
    const auto list = std::ranges::find_if(
        found, [](const std::string& name) { return name.ends_with("[]") || name.ends_with("..."); });
    const bool has_tails =
        list != found.end() && layout_of(columns_named({found.begin(), list})).has_position();
    if (has_tails) found.erase(list, found.end());
    // A remark that speaks of x, y and z is no header.
    const bool fits = width == 0 || found.size() == width || (has_tails && found.size() < width);
    if (found.empty() || (is_comment(line.text) && !fits)) continue;
    names = std::move(found);
    table.header_line = trimmed(line.text);
    table.has_tails = has_tails;
  }
  return names;
}

bool is_prose(const Line& line, char delimiter) {
  constexpr std::array kJoiningWords = {"the", "of", "from", "by", "for", "with", "and"};
  const auto is_capitalised = [](std::string_view word) {
    return !word.empty() && word[0] >= 'A' && word[0] <= 'Z';
  };
  const bool is_a_sentence = delimiter == ' ' && line.cells[0].size() > 1 && is_capitalised(line.cells[0]) &&
                             std::none_of(line.cells.begin() + 1, line.cells.end(), is_capitalised);
  return is_a_sentence || std::ranges::any_of(line.cells, [&](std::string_view cell) {
           return std::ranges::count(kJoiningWords, cell) > 0;
         });
}

/// A line of as many words as there are columns, just above them or above their units.
const Line* find_unknown_header(std::span<const Line> preamble, size_t width, char delimiter) {
  const Line* header = nullptr;
  for (size_t i = preamble.size();
       i-- > 0 && preamble[i].cells.size() == width && preamble[i].numbers == 0;) {
    if (preamble[i].words + 1 >= width && !is_prose(preamble[i], delimiter)) header = &preamble[i];
    // Between spaces, the line above may as well be a title.
    if (delimiter == ' ') break;
  }
  return header;
}

}  // namespace

TextSurvey survey_text(const InputFile& file) {
  const std::string start = file.read_up_to(0, kMaxTextBytes + 1);
  std::vector<Line> lines = first_lines(file, start);
  if (lines.empty()) file.fail("expected rows of x, y and z, found only empty lines");
  TextSurvey survey;
  TextTable& table = survey.table;
  table.has_quoted_breaks = true;
  table.dialect = {choose_delimiter(lines), 0};
  const SummaryRows& summaries =
      table.summary_rows.emplace(file, table.dialect.delimiter, line_end_of(start));
  // They would pass for points, and upset what the columns seem to hold.
  for (Line& line : lines) {
    if (line.numbers > 0 && summaries.include(line.text, line.offset))
      line = {line.text.substr(0, 0), line.offset, line.number};
  }
  const size_t width = usual_width(lines).first;
  survey.is_mostly_points = 2 * std::ranges::count_if(lines, &Line::could_be_a_point) > std::ssize(lines);
  const auto is_usual = [&](const Line& line) {
    return line.could_be_a_point() && line.cells.size() == width;
  };
  const Line* usual = width > 0 ? &*std::ranges::find_if(lines, is_usual) : nullptr;
  const size_t first_row = find_first_row(lines, usual, table.dialect.delimiter);
  const auto preamble = std::span(lines).first(first_row);
  const auto rows = std::span(lines).subspan(first_row);

  survey.names = read_preamble(preamble, width, table);
  const bool says_it_is_empty = rows.empty() && table.first_count == 0;
  if (usual == nullptr && survey.names.empty() && !says_it_is_empty) {
    const auto figures = std::ranges::find_if(lines, has_figures);
    const Line& blamed = !rows.empty() ? rows[0] : figures != lines.end() ? *figures : lines.back();
    file.fail("line {}: expected a row of at least three numbers, with no thousands separators, found {}",
              blamed.number, excerpt(trimmed(blamed.text)));
  }
  table.start = rows.empty() ? lines.back().offset + lines.back().text.size() : rows[0].offset;
  table.first_line = rows.empty() ? lines.back().number : rows[0].number;
  if (usual == nullptr) return survey;

  const Line* unknown =
      survey.names.empty() ? find_unknown_header(preamble, width, table.dialect.delimiter) : nullptr;
  if (unknown != nullptr) {
    for (const std::string_view cell : unknown->cells) survey.names.emplace_back(cell.empty() ? "_" : cell);
    survey.unknown_header_line = unknown->number;
    table.header_line = trimmed(unknown->text);
  }
  survey.rows_differ =
      std::ranges::count_if(rows, [&](const Line& row) { return row.numbers > usual->numbers; }) > 1;
  size_t widest = width;
  for (const Line& row : rows) {
    // A last column of remarks may be there on only some rows.
    if (row.could_be_a_point() && row.numbers <= usual->numbers) widest = std::max(widest, row.cells.size());
  }
  survey.columns = sample_columns(rows, widest, table.dialect);
  return survey;
}

}  // namespace pixelrace
