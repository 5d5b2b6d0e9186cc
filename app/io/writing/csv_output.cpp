#include "app/io/writing/outputs.hpp"

#include <fmt/compile.h>

#include "app/io/files/strings.hpp"
#include "app/io/writing/conversion.hpp"
#include "app/io/writing/merged_fields.hpp"
#include "app/io/writing/values.hpp"

namespace pixelrace {
namespace {

/// How many decimals it takes to write the number, if 15 are enough.
std::optional<int> decimal_places(double number) {
  double per_unit = 1;
  for (int places = 0; places <= DBL_DIG; ++places, per_unit *= 10) {
    // A scale such as 0.01 may have been worked out, and be a little off.
    if (std::abs(std::rint(number * per_unit) / per_unit - number) <= 2 * DBL_EPSILON * std::abs(number))
      return places;
  }
  return std::nullopt;
}

/// The cells of one field, each with the fewest digits that stand for its value.
class CsvColumn {
 public:
  CsvColumn() = default;
  explicit CsvColumn(std::vector<double> values) : values_(std::move(values)) {}

  CsvColumn(const Field& field, Records records, bool is_coordinate = false)
      : values_(read_values(field, records)),
        type_(is_scaled(field) ? Scalar::kF64 : field.type),
        stored_{records.bytes + field.offset, records.count, records.stride},
        is_coordinate_(is_coordinate) {
    // Steps of 0.01 give hundredths, and any further digits come from the arithmetic.
    const std::optional<int> of_scale = decimal_places(field.scale), of_bias = decimal_places(field.bias);
    if (!is_scaled(field) || is_floating(field.type) || !of_scale || !of_bias) return;
    const double per_unit = std::pow(10.0, std::max(*of_scale, *of_bias));
    for (double& value : values_) value = rounded(value, per_unit);
  }

  /// No value leaves the cell empty.
  void write(size_t row, fmt::memory_buffer& text) const {
    if (values_.empty() || std::isnan(values_[row])) return;
    const auto put = [&](auto number) { fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), number); };
    const double value = values_[row] + 0.0;  // Adding zero turns -0 into 0.
    // Far from zero, a float's fewest digits would move the point for whoever reads them as a double.
    constexpr double kNearZero = 1024, kStepsAUnit = 1e4;
    if (type_ == Scalar::kI64) return put(load<int64_t>(stored_[row]));
    if (type_ == Scalar::kU64) return put(load<uint64_t>(stored_[row]));
    if (type_ != Scalar::kF32) return put(value);
    if (is_coordinate_ && std::abs(value) >= kNearZero) return put(rounded(value, kStepsAUnit));
    put(static_cast<float>(value));
  }

 private:
  static double rounded(double value, double per_unit) {
    return std::abs(value * per_unit) < kLargestExactWhole ? std::rint(value * per_unit) / per_unit : value;
  }

  std::vector<double> values_;
  Scalar type_ = Scalar::kF64;
  /// A double cannot hold every integer of 64 bits, so those are taken from here.
  Records stored_;
  bool is_coordinate_ = false;
};

/// A plain name stays bare, since not every reader of points knows quotes.
std::string heading(const std::string& name) {
  const std::string cell = text_cell(name);
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return std::ranges::all_of(name, is_plain) && cell == '"' + name + '"' ? name : cell;
}

/// Whether a reader would take a field of this name for a coordinate, a colour or padding.
bool has_a_role(const std::string& name, bool is_geographic) {
  constexpr std::array<std::string_view, 6> kRoles{"x", "y", "z", "red", "green", "blue"};
  return name == "_" || std::ranges::count(kRoles, plain_name(name)) > 0 ||
         (is_geographic && axis_named(name).value_or(2) < 2);
}

std::string header_of(std::span<const MergedField> fields, bool has_colour, bool is_geographic) {
  std::string header = is_geographic ? "longitude,latitude,z" : "x,y,z";
  if (has_colour) header += ",red,green,blue";
  RecordLayout named;
  for (const MergedField& merged : fields) {
    const std::string& name = merged.field.name;
    named.attributes.push_back(
        {unused_name(named, has_a_role(name, is_geographic) ? "source_" + name : name)});
    header += ',' + heading(named.attributes.back().name);
  }
  return header + '\n';
}

/// Without `colour_range` the rows have no colour.
std::string rows_of(const RecordSource& source, Records records, std::optional<ColourRange> colour_range,
                    std::span<const MergedField> fields) {
  std::vector<CsvColumn> columns;
  columns.reserve(6 + fields.size());
  for (int axis = 0; axis < 3; ++axis) columns.emplace_back(axis_field(source.layout, axis), records, true);
  if (colour_range) {
    const double brightest = full_brightness(*colour_range);
    for (std::vector<double>& channel : colours_of(source, records, *colour_range)) {
      for (double& value : channel) value = std::rint(clamped(value, 0.0, brightest));
      columns.emplace_back(std::move(channel));
    }
  }
  for (const MergedField& merged : fields) {
    const Field* field = field_named(source.layout, merged.field.name);
    columns.push_back(field != nullptr ? CsvColumn(*field, records) : CsvColumn());
  }
  fmt::memory_buffer text;
  for (size_t row = 0; row < records.count; ++row) {
    for (const CsvColumn& column : columns) {
      column.write(row, text);
      text.push_back(&column == &columns.back() ? '\n' : ',');
    }
  }
  return fmt::to_string(text);
}

}  // namespace

uint64_t output_csv(std::ostream& out, std::span<const RecordSource> sources, const StatedSystem& system,
                    std::vector<std::string>& warnings, Progress& progress) {
  shared_gps_time(sources);  // It refuses to mix two kinds in one column.
  const std::vector<MergedField> fields = merged_fields(sources, true);
  std::optional<ColourRange> colour_range;
  if (has_any_colour(sources))
    colour_range = has_wide_colours(sources) ? ColourRange::kWord : ColourRange::kByte;
  out << header_of(fields, colour_range.has_value(), system.geographic == true);
  std::atomic<uint64_t> points = 0;
  const auto take = [&](std::span<const std::string> batches) {
    for (const std::string& batch : batches) out << batch;
  };
  for (const RecordSource& source : sources) {
    const auto convert = [&](Records records) {
      points += records.count;
      return rows_of(source, records, colour_range, fields);
    };
    source.stream->visit({.convert = convert, .take = take}, progress);
    source.stream->close();
  }
  warn_of_unwritten_fields(sources, warnings);
  if (std::ranges::any_of(sources, &RecordSource::had_wave_packets))
    warnings.emplace_back("CSV cannot hold waveforms, so they are left out.");
  if (!system.title().empty())
    warnings.push_back(fmt::format("CSV cannot name the coordinate system, which is {}.", system.title()));
  return points;
}

}  // namespace pixelrace
