#include "render/model/tallies.hpp"

#include "cuda/base/parallel.hpp"
#include "render/model/rules.hpp"

namespace pixelrace {
namespace {

constexpr size_t kMostCategories = 4096;

void add_count(CategoryCounts& counts, int code, uint64_t count) {
  if (count == 0) return;
  counts[code] += count;
  if (counts.size() > kMostCategories) counts.erase(std::prev(counts.end()));
}

CategoryCounts counts_of(std::span<const uint8_t> values) {
  // Neighbours often agree, and would wait for one another on one counter.
  std::array<std::array<uint32_t, 256>, 4> tables{};
  for (size_t i = 0; i < values.size(); ++i) ++tables[i % 4][values[i]];
  CategoryCounts counts;
  for (int code = 0; code < 256; ++code)
    add_count(counts, code, tables[0][code] + tables[1][code] + tables[2][code] + tables[3][code]);
  return counts;
}

template <class T>
CategoryCounts counts_of(std::span<const T> values) {
  CategoryCounts counts;
  for (size_t start = 0, end = 0; start < values.size(); start = end) {
    while (++end < values.size() && values[end] == values[start]) continue;
    if (const auto value = static_cast<double>(values[start]); std::fabs(value) < 1e9)
      add_count(counts, static_cast<int>(value), end - start);
  }
  return counts;
}

}  // namespace

bool is_categorical(const std::string& field) {
  constexpr std::array kFields{"classification", "pointsourceid",  "returnnumber",    "numberofreturns",
                               "withheld",       "overlap",        "synthetic",       "keypoint",
                               "scandirection",  "scannerchannel", "edgeofflightline"};
  return std::ranges::count(kFields, bare_field_name(field)) > 0;
}

CategoryCounts count_categories(const Attribute& attribute) {
  return std::visit([](const auto& values) { return counts_of(std::span(values.data(), values.size())); },
                    attribute.values);
}

void add_counts(CategoryCounts& whole, const CategoryCounts& part) {
  for (const auto& [code, count] : part) add_count(whole, code, count);
}

std::vector<Category> count_categories(const Cloud& cloud, const std::string& field,
                                       const std::vector<Column>& columns, Progress& progress) {
  std::vector<CategoryCounts> of_tiles(columns.size());
  parallel_each(columns.size(), 1, [&](size_t tile) {
    progress.check();
    const Column& column = columns[tile];
    const size_t points = cloud.tile(tile).size();
    if (!column.values.empty()) {
      with_value_type(column.type, [&]<class T>(T) {
        of_tiles[tile] = counts_of(std::span(column.values.as<T>(), points));
      });
    } else if (cloud.layer_of(tile).summary.has_field(field) || field != "classification") {
      of_tiles[tile][0] = points;
    }
  });
  CategoryCounts all;
  for (const CategoryCounts& counts : of_tiles) add_counts(all, counts);
  std::vector<Category> categories;
  for (const auto& [code, count] : all) categories.push_back({code, count});
  return categories;
}

Histogram histogram_of(const Cloud& cloud, const std::string& field, std::span<const PointId> sample,
                       const glm::dvec3& up, ColumnCache& columns, Progress& progress) {
  constexpr double kMostBins = 64;
  std::vector<double> values;
  if (const std::optional<glm::dvec3> direction = direction_of(cloud, field, up)) {
    for (const glm::dvec3& place : positions_of(cloud, sample)) values.push_back(glm::dot(*direction, place));
  } else if (const int channel = channel_of(cloud, field); channel >= 0) {
    for (const PointId point : sample) values.push_back(cloud.own_colour(point) >> (16 - 8 * channel) & 255);
  } else {
    values = values_in(cloud, field, columns.of(cloud, field, progress), sample);
  }
  const Range range = range_without_strays(values);
  Histogram histogram{field, range.min, range.max,
                      std::ranges::all_of(values, [](double value) { return !(value > std::floor(value)); })};
  double bins = kMostBins;
  if (histogram.is_whole) {
    // Bins that held now two numbers and now three would show a comb.
    const double each = std::ceil((range.max - range.min + 1) / kMostBins);
    bins = std::ceil((range.max - range.min + 1) / each);
    histogram.low -= 0.5;
    histogram.high = histogram.low + bins * each;
  }
  histogram.bins.resize(static_cast<size_t>(clamped(bins, 1.0, kMostBins)));
  for (const double value : values) {
    const double place = (value - histogram.low) / (histogram.high - histogram.low);
    if (place >= 0 && place <= 1)
      ++histogram.bins[std::min(static_cast<size_t>(place * bins), histogram.bins.size() - 1)];
  }
  return histogram;
}

}  // namespace pixelrace
