#include "app/io/text/columns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "render/core/statistics.hpp"

namespace pixelrace {
namespace {

/// With fewer rows, an order or a number of decimals may well be chance.
constexpr size_t kRowsForAPattern = 8;

std::vector<double> steps_between(const std::vector<double>& values) {
  std::vector<double> steps;
  for (size_t i = 1; i < values.size(); ++i) steps.push_back(std::abs(values[i] - values[i - 1]));
  return steps;
}

/// What a column's finite values have in common.
struct ColumnStatistics {
  explicit ColumnStatistics(const ColumnSample& column) : decimals(column.decimals), digits(column.digits) {
    std::ranges::copy_if(column.values, std::back_inserter(values),
                         [](double value) { return std::isfinite(value); });
    if (values.empty()) values.push_back(0);
    distinct = values;
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    is_whole = std::ranges::all_of(distinct, [](double value) { return value == std::floor(value); });
  }

  double min() const { return distinct.front(); }
  double max() const { return distinct.back(); }
  double spread() const { return max() - min(); }
  double magnitude() const { return std::max(-min(), max()); }
  bool has_repeats() const { return distinct.size() < values.size(); }
  bool is_a_share() const { return min() >= 0 && max() <= 1; }
  /// A map coordinate is far from zero, and so is a clock's time.
  bool is_far_from_zero() const { return magnitude() >= 1e4 && spread() < magnitude() / 2; }
  bool is_monotonic() const {
    return spread() > 0 && (std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater()));
  }

  /// The deviation of the steps from row to row over their mean: near 0 for a clock, and 1 for sorted points.
  double irregularity() const {
    const std::vector<double> steps = steps_between(values);
    const double sum = std::reduce(steps.begin(), steps.end());
    const double squares = std::inner_product(steps.begin(), steps.end(), steps.begin(), 0.0);
    return sum == 0 ? INFINITY
                    : std::sqrt(std::max(0.0, squares * static_cast<double>(steps.size()) / (sum * sum) - 1));
  }

  bool is_evenly_spaced() const {
    std::vector<double> gaps = steps_between(distinct);
    return gaps.empty() || median(gaps) < 1.5 * std::ranges::min(gaps);
  }

  /// With the same decimals or, as %g and the shortest exact form give, many significant digits.
  bool is_written_like(const ColumnStatistics& other) const {
    constexpr size_t kDigitsOfPercentG = 6;
    return decimals == other.decimals || std::min(digits, other.digits) >= kDigitsOfPercentG;
  }

  std::vector<double> values, distinct;
  size_t decimals, digits;
  bool is_whole = true;
};

using Statistics = std::span<const ColumnStatistics>;

/// Whether the first two columns are those of a raster, or of its first row.
bool is_a_raster(Statistics columns) {
  const ColumnStatistics &x = columns[0], &y = columns[1];
  if (!x.is_evenly_spaced() || !y.is_evenly_spaced()) return false;
  // A point's number beside a raster's first row has an evenly rising third column.
  if (y.spread() == 0 && !x.has_repeats()) return columns[2].irregularity() > 0.01;
  return x.has_repeats() && x.distinct.size() * y.distinct.size() <= 4 * x.values.size();
}

bool is_earth_centred(Statistics columns) {
  const double radius = std::hypot(columns[0].values[0], columns[1].values[0], columns[2].values[0]);
  return radius > 6.34e6 && radius < 6.40e6 && columns[0].is_far_from_zero() && !columns[0].is_whole;
}

/// Whether whole numbers, such as a scan's row and column, come before three columns with decimals.
bool begins_with_indices(Statistics columns) {
  const auto rest = std::ranges::find(columns, false, &ColumnStatistics::is_whole);
  return rest - columns.begin() >= 2 && columns.end() - rest >= 3 &&
         std::all_of(rest, rest + 3, [&](const ColumnStatistics& axis) {
           return !axis.is_whole && axis.is_written_like(*rest);
         });
}

bool may_number_the_points(const ColumnStatistics& first, const ColumnStatistics& second) {
  if (!second.is_whole) return true;
  if (first.values.size() < kRowsForAPattern || first.has_repeats()) return false;
  const bool is_a_straight_line = second.is_monotonic() && second.irregularity() < 0.01;
  return !is_a_straight_line &&
         (first.is_monotonic() || first.spread() < 2 * static_cast<double>(first.values.size()));
}

/// Points that are sorted by x rise too, but in uneven steps, and their fourth column is an intensity.
bool may_be_a_time(Statistics columns) {
  const ColumnStatistics &first = columns[0], &second = columns[1], &fourth = columns[3];
  if (!first.is_monotonic() || first.min() < 0) return false;
  const double irregularity = first.irregularity();
  if (irregularity < 0.05) return true;
  if (first.values.size() < kRowsForAPattern || fourth.is_a_share() || !fourth.is_written_like(second))
    return false;
  const bool is_as_wide_as_y = first.spread() > second.spread() / 2 && first.spread() < 2 * second.spread();
  return irregularity < 0.7 || fourth.min() < 0 || !is_as_wide_as_y;
}

/// There are four columns at least.
bool may_precede_x(Statistics columns) {
  const ColumnStatistics &first = columns[0], &second = columns[1], &third = columns[2], &fourth = columns[3];
  // Of two map coordinates side by side, neither is a height.
  if (second.is_far_from_zero() && third.is_far_from_zero() &&
      std::max(second.magnitude(), third.magnitude()) >= 1e5 && !is_earth_centred(columns))
    return true;
  if (first.is_far_from_zero() && second.is_far_from_zero() && first.magnitude() < 1e8) return false;
  const bool ends_in_a_count = fourth.is_whole && !(second.is_whole && third.is_whole);
  if (first.is_far_from_zero() && second.magnitude() < first.magnitude() / 100 &&
      first.magnitude() >= (ends_in_a_count ? 1e8 : 1e5))
    return true;
  if (first.values.size() < 3) return false;
  if (begins_with_indices(columns)) return true;
  if (is_a_raster(columns)) return false;
  if (first.is_whole) return may_number_the_points(first, second);
  if (ends_in_a_count) return false;
  if (may_be_a_time(columns)) return true;
  if (first.values.size() < kRowsForAPattern || !second.is_written_like(third) ||
      !second.is_written_like(fourth))
    return false;
  const bool may_be_an_intensity =
      first.is_a_share() && !fourth.is_a_share() && std::min(second.spread(), third.spread()) > 5;
  return may_be_an_intensity || !first.is_written_like(second);
}

}  // namespace

size_t count_leading_columns(std::span<const ColumnSample* const> columns) {
  constexpr size_t kMostColumns = 12;
  std::vector<ColumnStatistics> statistics;
  for (const ColumnSample* column : columns.first(std::min(columns.size(), kMostColumns)))
    statistics.emplace_back(*column);
  size_t leading = 0;
  while (leading + 3 < statistics.size() && may_precede_x(Statistics(statistics).subspan(leading))) ++leading;
  return leading;
}

bool may_be_northing_first(const ColumnSample& first, const ColumnSample& second) {
  const ColumnStatistics northing(first), easting(second);
  return northing.is_far_from_zero() && easting.is_far_from_zero() && northing.min() > easting.max();
}

}  // namespace pixelrace
