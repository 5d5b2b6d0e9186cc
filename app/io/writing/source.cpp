#include "app/io/writing/source.hpp"

#include <mutex>

#include "app/io/las/fields.hpp"
#include "app/io/writing/values.hpp"

namespace pixelrace {
namespace {

void add_written_field(Field field, RecordSource& source) {
  source.has_too_many_fields = source.layout.attributes.size() == kMostWrittenFields;
  if (source.has_too_many_fields) return;
  field.name = unused_name(source.layout, field.name);
  source.layout.attributes.push_back(std::move(field));
}

/// The reader stops at kMaxAttributes, and passes over bytes that nothing describes.
void add_unread_fields(const LasHeader& header, RecordSource& source) {
  const RecordLayout& layout = source.layout;
  const auto add = [&](const Field& field) { add_written_field(field, source); };
  std::vector<bool> is_described(header.point_size);
  for (const Field& field : las_extra_fields(header)) {
    std::fill_n(is_described.begin() + field.offset, size_of(field.type), true);
    if (std::ranges::count(layout.attributes, field.offset, &Field::offset) == 0) add(field);
  }
  const size_t first = kLasPointSizes[header.point_format];
  for (size_t at = first; at < header.point_size; ++at) {
    if (!is_described[at])
      add({.name = fmt::format("extra_byte_{}", at - first),
           .type = Scalar::kU8,
           .offset = at,
           .drop_if_all_zero = true});
  }
}

ValueRange range_of(std::span<const double> values) {
  ValueRange range;
  for (const double value : values) {
    range.min = std::min(range.min, value);
    range.max = std::max(range.max, value);
    range.has_nan = range.has_nan || std::isnan(value);
  }
  range.is_whole = std::ranges::all_of(values, [](double value) { return value == std::rint(value); });
  range.is_in_scan_steps = std::ranges::all_of(values, [](double value) {
    return std::abs(std::rint(value / kDegreesAScanStep) * kDegreesAScanStep - value) <=
           FLT_EPSILON * std::abs(value);
  });
  return range;
}

int decimals_of(std::span<const double> values) {
  // Allows for the rounding of a decimal into a double, and of a sum that comes near zero.
  constexpr double kRelativeSlack = 4 * DBL_EPSILON, kLeastSlack = 1e-12;
  int decimals = 0;
  double per_unit = 1;
  for (const double value : values) {
    const double slack = std::max(kRelativeSlack * std::abs(value), kLeastSlack);
    while (decimals < kMostDecimals &&
           std::abs(value * per_unit - std::rint(value * per_unit)) > slack * per_unit) {
      ++decimals;
      per_unit *= 10;
    }
  }
  return decimals;
}

PointStatistics statistics_of(const RecordLayout& layout, Records records) {
  PointStatistics found{records.count};
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> values = read_values(axis_field(layout, axis), records);
    const auto [min, max] = std::ranges::minmax(values);
    found.bounds.min[axis] = min;
    found.bounds.max[axis] = max;
    found.decimals[axis] = decimals_of(values);
  }
  for (const Field& field : layout.attributes) found.ranges.push_back(range_of(read_values(field, records)));
  return found;
}

}  // namespace

void ValueRange::include(const ValueRange& other) {
  *this = {std::min(min, other.min), std::max(max, other.max), has_nan || other.has_nan,
           is_whole && other.is_whole, is_in_scan_steps && other.is_in_scan_steps};
}

RecordSource outline_of(RecordStream& stream) {
  RecordSource source{&stream, stream.reading().layout};
  source.gps_time = stream.reading().gps_time;
  const InputFile* file = stream.file();
  if (file != nullptr) source.name = file->path().string();
  for (const Field& field : stream.reading().layout.hidden_fields) add_written_field(field, source);
  // They go back to their places in the record.
  if (!source.layout.hidden_fields.empty()) std::ranges::sort(source.layout.attributes, {}, &Field::offset);
  if (file != nullptr && file->read_up_to(0, 4) == "LASF") {
    const LasHeader header = read_las_header(*file);
    source.had_wave_packets = header.has_wave_packets();
    source.las = header.point_size == source.layout.stride ? header : without_waveforms(header);
    add_unread_fields(*source.las, source);
  }
  source.found.ranges.resize(source.layout.attributes.size());
  return source;
}

void survey(RecordSource& source, Progress& progress) {
  std::mutex mutex;
  source.colour_range = ColourRange::kUnit;
  const auto look = [&](Records records) {
    std::vector<Point> points(records.count);
    const ColourRange range = decode_colours(source.layout, records, points.data());
    const bool is_lit = std::ranges::any_of(points, [](const Point& point) { return point.colour != 0; });
    const std::lock_guard lock(mutex);
    source.colour_range = std::max(source.colour_range, range);
    source.is_lit = source.is_lit || is_lit;
  };
  const auto add = [&](Records records) {
    const PointStatistics batch = statistics_of(source.layout, records);
    const std::lock_guard lock(mutex);
    PointStatistics& all = source.found;
    all.points += batch.points;
    all.bounds.include(batch.bounds);
    all.decimals = glm::max(all.decimals, batch.decimals);
    for (size_t i = 0; i < all.ranges.size(); ++i) all.ranges[i].include(batch.ranges[i]);
    return std::string();
  };
  source.stream->visit({look, add}, progress);
}

}  // namespace pixelrace
