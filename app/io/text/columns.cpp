#include "app/io/text/columns.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include <utility>
#include "app/io/files/strings.hpp"
#include "app/io/text/records.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

using Triple = std::span<const ColumnSample, 3>;

template <class Test>
bool all_known(const ColumnSample& column, Test test) {
  return std::ranges::all_of(column.values,
                             [&](double value) { return !std::isfinite(value) || test(value); });
}

bool is_whole(const ColumnSample& column) {
  return all_known(column, [](double value) { return value == std::floor(value); });
}

bool is_within(const ColumnSample& column, double high) {
  return all_known(column, [high](double value) { return value >= 0 && value <= high; });
}

/// Unit vectors, with zero allowed for a normal that could not be estimated.
bool are_normals(Triple columns) {
  bool any = false;
  for (size_t row = 0; row < columns[0].values.size(); ++row) {
    const double length = std::hypot(columns[0].values[row], columns[1].values[row], columns[2].values[row]);
    if (length == 0 || std::isnan(length)) continue;
    if (std::abs(length - 1) > 0.02) return false;
    any = true;
  }
  return any;
}

bool are_colours(Triple columns) {
  const auto all = [&](auto test) { return std::ranges::all_of(columns, test); };
  if (all([](const ColumnSample& column) { return is_within(column, 1); })) return true;
  if (!all(is_whole)) return false;
  // One wide column beside narrow ones is an intensity, not a 16-bit channel.
  return all([](const ColumnSample& column) { return is_within(column, 255); }) ||
         all([](const ColumnSample& column) {
           return is_within(column, 65535) && (!is_within(column, 255) || is_within(column, 0));
         });
}

bool counts_rows(const ColumnSample& column) {
  const auto breaks_count = [](double above, double below) { return below != above + 1; };
  return column.values.size() >= 3 && is_whole(column) &&
         std::ranges::adjacent_find(column.values, breaks_count) == column.values.end();
}

/// Whether two columns look like one number that was cut at its thousands separator.
bool are_halves(const ColumnSample& high, const ColumnSample& low) {
  return low.has_three_digits && !low.is_text && is_within(low, 1000) && !high.is_text &&
         !high.has_leading_zero && high.decimals == 0 && !counts_rows(high) &&
         all_known(high, [](double value) { return value != 0 && std::abs(value) < 1000; });
}

class ColumnNamer {
 public:
  ColumnNamer(const InputFile& file, const std::vector<ColumnSample>& columns)
      : file_(file), columns_(columns) {
    for (const ColumnSample& column : columns)
      names_.emplace_back(column.is_text || column.is_empty ? "_" : "");
  }

  std::vector<std::string> guess() {
    refuse_split_thousands();
    const std::vector<size_t> numeric = position_candidates();
    const size_t leading = leading_among(numeric);
    const size_t x = numeric[leading], y = numeric[leading + 1];
    const bool may_be_swapped = may_be_northing_first(columns_[x], columns_[y]);
    // Lists of named points come from surveyors, who put the northing first as often as not.
    if (leading > 0 || (may_be_swapped && x > 0 && columns_[0].is_text))
      refuse_position(numeric, leading, may_be_swapped);
    name_all(numeric, 0);
    if (!ambiguity_.empty()) {
      file_.fail("with no header, {}. Give {} or {}", ambiguity_, columns_flag(names_),
                 columns_flag(other_names_));
    }
    return names_;
  }

  std::vector<std::string> complete(const std::vector<std::string>& header) {
    const RecordLayout roles = layout_of(columns_named(header));
    const auto has_role = [&](const std::string& name) {
      const RecordLayout alone = layout_of(columns_named({name}));
      const std::string role = alone.attributes.empty() ? "" : alone.attributes[0].name;
      return role == "intensity" || role == "classification" || names_a_label(name) ||
             std::ranges::count(roles.colour, name, &Field::name) > 0;
    };
    std::vector<std::string> unreserved = names_;
    // Bounds the work where there are thousands of columns.
    for (size_t i = 0; i < std::min(header.size(), kMaxAttributes); ++i) {
      if (header[i] == "_" || has_role(header[i])) names_[i] = header[i];
    }
    if (std::ranges::count(names_, "") < 3) names_ = unreserved;
    const std::vector<size_t> numeric = position_candidates();
    const size_t leading = leading_among(numeric);
    name_position(numeric, leading);
    if (axis_named(header[numeric[leading]]) == 1)
      std::swap(names_[numeric[leading]], names_[numeric[leading + 1]]);
    for (size_t i = 0; i < header.size(); ++i) {
      if (names_[i].empty()) names_[i] = header[i];
    }
    return names_;
  }

 private:
  /// Where three unnamed columns side by side pass the test.
  template <class Test>
  std::vector<size_t> triples(Test test) const {
    std::vector<size_t> starts;
    for (size_t i = 0; i + 3 <= names_.size(); ++i) {
      const bool unnamed = names_[i].empty() && names_[i + 1].empty() && names_[i + 2].empty();
      if (unnamed && test(Triple(&columns_[i], 3))) starts.push_back(i);
    }
    return starts;
  }

  void name(size_t first, std::initializer_list<const char*> names) {
    std::ranges::copy(names, &names_[first]);
  }

  /// Where the delimiter also stands between thousands, each such coordinate has become two columns or more.
  void refuse_split_thousands() const {
    const size_t first = std::ranges::find(names_, "") - names_.begin();
    const auto is_split = [&](size_t i) {
      return i + 1 < columns_.size() && are_halves(columns_[i], columns_[i + 1]);
    };
    // Colours look like that too, but come later and have no decimals.
    for (size_t i = first; i < first + 3 && columns_.size() > first + 3; ++i) {
      if (!is_split(i)) continue;
      const ColumnSample& low = columns_[i + 1];
      if (low.has_leading_zero || (low.decimals > 0 && is_split(i + 2))) {
        file_.fail(
            "columns {} and {} look like one number, cut at its thousands separator. Save the file without "
            "such separators, or name the columns with --columns",
            i + 1, i + 2);
      }
    }
  }

  /// The unnamed columns, as far as they could hold x, y and z. There are three at least.
  std::vector<size_t> position_candidates() const {
    std::vector<size_t> numeric;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (names_[i].empty()) numeric.push_back(i);
      if (columns_[i].is_text && !numeric.empty() && numeric.size() < 3) break;
    }
    if (numeric.size() < 3) {
      file_.fail(
          "expected three columns of numbers side by side for x, y and z, found {}; name the columns with "
          "--columns",
          numeric.size());
    }
    return numeric;
  }

  /// Normals and colours come after the position, so the search ends where they begin.
  size_t leading_among(const std::vector<size_t>& numeric) const {
    size_t end = columns_.size();
    for (std::vector<size_t> starts : {triples(are_normals), triples(are_colours)}) {
      std::erase_if(starts, [&](size_t start) { return start <= numeric[2]; });
      const auto last_of_run =
          std::ranges::adjacent_find(starts, [](size_t a, size_t b) { return b != a + 1; });
      if (!starts.empty()) end = std::min(end, last_of_run == starts.end() ? starts.back() : *last_of_run);
    }
    std::vector<const ColumnSample*> candidates;
    for (const size_t column : numeric) {
      if (column < end) candidates.push_back(&columns_[column]);
    }
    return count_leading_columns(candidates);
  }

  void name_position(const std::vector<size_t>& numeric, size_t leading) {
    for (size_t axis = 0; axis < 3; ++axis) names_[numeric[leading + axis]] = std::string(1, "xyz"[axis]);
  }

  void name_all(const std::vector<size_t>& numeric, size_t leading) {
    for (size_t i = 0; i < leading; ++i) names_[numeric[i]] = std::string("_");
    name_position(numeric, leading);
    name_normals();
    name_colours();
    name_scalars(names_);
    name_scalars(other_names_);
  }

  [[noreturn]] void refuse_position(const std::vector<size_t>& numeric, size_t leading,
                                    bool may_be_swapped) const {
    const auto flag_for = [&](size_t passed_over, bool swaps) {
      ColumnNamer namer = *this;
      // Descriptions may be numbers on most rows.
      for (const size_t column : std::span(numeric).subspan(passed_over + 3)) {
        if (columns_[column].has_words) namer.names_[column] = std::string("_");
      }
      namer.name_all(numeric, passed_over);
      if (swaps) std::swap(namer.names_[numeric[passed_over]], namer.names_[numeric[passed_over + 1]]);
      return columns_flag(namer.names_);
    };
    const std::string likeliest =
        may_be_swapped ? fmt::format("{} if the northing comes before the easting, {} if it comes after",
                                     flag_for(leading, true), flag_for(leading, false))
                       : flag_for(leading, false) + " if so";
    if (leading == 0)
      file_.fail("with no header, the order of the coordinates is ambiguous. Give {}", likeliest);
    file_.fail(
        "with no header, the first column is ambiguous: it may be a point's number, a time or the like "
        "rather than x. Give {}, or {} if it is x",
        likeliest, flag_for(0, false));
  }

  /// Notes that the three columns from `first` on could as well have these names.
  void note_ambiguity(std::string mismatch, size_t first, std::initializer_list<const char*> names) {
    ambiguity_ = std::move(mismatch);
    other_names_ = names_;
    std::ranges::copy(names, &other_names_[first]);
  }

  void name_normals() {
    const std::vector<size_t> starts = triples(are_normals);
    if (starts.empty() || lower_extension(file_.path()) == ".xyzrgb") return;
    const size_t first = starts.back();
    const Triple normals(&columns_[first], 3);
    // Only pure red, green and blue are of unit length throughout. One of them alone is a plane's normal.
    const auto is_constant = [](const ColumnSample& column) {
      return all_known(column, [&](double value) { return value == column.values[0]; });
    };
    if (are_colours(normals) && std::ranges::all_of(normals, is_whole) &&
        !std::ranges::all_of(normals, is_constant) && triples(are_colours) == std::vector{first} &&
        lower_extension(file_.path()) != ".xyzn") {
      note_ambiguity(
          fmt::format("columns {} to {} are ambiguous: they may be normals or colours", first + 1, first + 3),
          first, {"red", "green", "blue"});
    }
    name(first, {"nx", "ny", "nz"});
  }

  void name_colours() {
    const std::vector<size_t> starts = triples(are_colours);
    if (starts.empty() || lower_extension(file_.path()) == ".xyzn") return;
    size_t first = starts[0];
    if (starts.size() > 1 && starts[1] == first + 1) {
      const bool is_pts = lower_extension(file_.path()) == ".pts";
      if (!is_pts && all_known(columns_[first + 3], [](double value) { return value == 255; })) {
        names_[first + 3] = "alpha";
      } else {
        if (!is_pts) {
          note_ambiguity(fmt::format("the columns are ambiguous: colour may begin at column {} or {}",
                                     first + 2, first + 1),
                         first, {"red", "green", "blue"});
        }
        ++first;
      }
    }
    name(first, {"red", "green", "blue"});
  }

  static void name_scalars(std::vector<std::string>& names) {
    bool first = true;
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i].empty())
        names[i] = std::exchange(first, false) ? "intensity" : fmt::format("column_{}", i + 1);
    }
  }

  const InputFile& file_;
  const std::vector<ColumnSample>& columns_;
  std::vector<std::string> names_;
  /// Why the columns could as well have `other_names_`, or empty.
  std::string ambiguity_;
  std::vector<std::string> other_names_;
};

}  // namespace

std::vector<std::string> parse_column_list(const std::string& list) {
  if (list.empty()) return {};
  std::vector<std::string> names;
  for (const std::string_view name : split_cells(list, list.find(',') != std::string::npos ? ',' : ' ')) {
    names.emplace_back(name.empty() || name == "-" || name == "skip" ? "_" : name);
  }
  if (!layout_of(columns_named(without_types(names))).has_position()) {
    throw UsageError(fmt::format(
        "--columns: expected names that include x, y and z, such as x,y,z,_,r,g,b; found {}", excerpt(list)));
  }
  return names;
}

std::optional<Scalar> type_in_column_name(std::string_view name) {
  const size_t colon = name.rfind(':');
  return colon == std::string_view::npos ? std::nullopt : scalar_named(name.substr(colon + 1));
}

std::vector<std::string> without_types(std::vector<std::string> names) {
  for (std::string& name : names) {
    if (type_in_column_name(name)) name.erase(name.rfind(':'));
  }
  return names;
}

bool names_a_label(std::string_view name) {
  constexpr std::array kLabels = {
      "p",         "pt",          "pnt",    "point",   "pointid", "pointno",     "pointnumber",
      "pointname", "ptid",        "ptno",   "id",      "no",      "nr",          "number",
      "name",      "station",     "d",      "desc",    "descr",   "description", "rawdescription",
      "code",      "featurecode", "remark", "remarks", "note",    "notes",       "comment"};
  return std::ranges::count(kLabels, plain_name(name)) > 0;
}

std::string columns_flag(std::vector<std::string> names) {
  for (std::string& name : names) {
    name.erase(std::min(name.find_first_of("([", 1), name.size()));
    std::erase_if(name, [](unsigned char letter) { return !std::isalnum(letter) && letter != '_'; });
    if (name.empty()) name.push_back('_');
  }
  while (names.back() == "_") names.pop_back();
  return fmt::format("--columns {}", fmt::join(names, ","));
}

std::vector<std::string> guess_columns(const InputFile& file, const std::vector<ColumnSample>& columns) {
  return ColumnNamer(file, columns).guess();
}

void refuse_header(const InputFile& file, const std::vector<ColumnSample>& columns,
                   const std::vector<std::string>& header, uint64_t line) {
  file.fail("line {} does not name x, y and z. Name the columns in their order, such as with {}", line,
            columns_flag(ColumnNamer(file, columns).complete(header)));
}

}  // namespace pixelrace
