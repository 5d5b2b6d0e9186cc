#include "app/io/writing/conversion.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "app/io/writing/values.hpp"

namespace pixelrace {
namespace {

/// The largest by which the values of each field have changed. The coordinates' is under an empty name.
using Errors = std::map<std::string, double>;

void copy_bytes(Records from, size_t from_offset, Records to, size_t to_offset, size_t bytes) {
  for (size_t i = 0; i < from.count && bytes > 0; ++i)
    std::memcpy(to[i] + to_offset, from[i] + from_offset, bytes);
}

double brightening(const RecordSource& source, ColourRange range) {
  const bool has_channels = source.layout.colour_coding == ColourCoding::kChannels;
  return full_brightness(range) / full_brightness(has_channels ? source.colour_range : ColourRange::kByte);
}

/// Turns one source's records into the plan's.
class Converter {
 public:
  Converter(const RecordSource& source, const RecordPlan& plan) : source_(source), plan_(plan) {
    const bool is_alike = source.las && (source.las->point_format == plan.las_format ||
                                         without_waveforms(*source.las).point_format == plan.las_format);
    if (is_alike) copied_head_ = kLasPointSizes[plan.las_format];
  }

  std::string convert(Records from, Errors& errors) const {
    std::string bytes(from.count * plan_.layout.stride, '\0');
    const Records to{bytes.data(), from.count, plan_.layout.stride};
    copy_bytes(from, 0, to, 0, copied_head_);
    copy_bytes(from, from.stride - plan_.copied_tail, to, to.stride - plan_.copied_tail, plan_.copied_tail);
    for (int axis = 0; axis < 3; ++axis) {
      const double error = move(axis_field(source_.layout, axis), from, axis_field(plan_.layout, axis), to);
      errors[""] = std::max(errors[""], error);
    }
    if (plan_.layout.colour_coding != ColourCoding::kNone) convert_colours(from, to);
    for (size_t i = 0; i < plan_.layout.attributes.size(); ++i) {
      const Field& target = plan_.layout.attributes[i];
      if (target.offset < copied_head_) continue;
      if (const Field* field = field_named(source_.layout, plan_.filled_from[i])) {
        errors[target.name] = move(*field, from, target, to);
      } else {
        write_values(target, std::vector<double>(to.count, value_if_missing(target)), to);
      }
    }
    return bytes;
  }

 private:
  /// The standard fields of LAS have no value that means none.
  double value_if_missing(const Field& target) const {
    if (plan_.las_format < 0 || target.offset >= kLasPointSizes[plan_.las_format]) return NAN;
    return target.name == "return_number" || target.name == "number_of_returns" ? 1 : 0;
  }

  /// Returns the largest error, or 0 if that is no more than the rounding of the source's own numbers.
  double move(const Field& field, Records from, const Field& target, Records to) const {
    if (field.mask == 0 && are_encoded_alike(field, target)) {
      if (target.offset >= copied_head_)
        copy_bytes(from, field.offset, to, target.offset, size_of(field.type));
      return 0;
    }
    const std::vector<double> values = read_values(field, from);
    const double error = write_values(target, values, to);
    double magnitude = std::max(std::abs(field.bias), std::abs(target.bias));
    for (const double value : values)
      magnitude = std::isfinite(value) ? std::max(magnitude, std::abs(value)) : magnitude;
    if (is_long_integer(field.type) && magnitude > kLargestExactWhole)
      return std::max(error, magnitude * DBL_EPSILON / 2);
    const bool is_float_angle = field.type == Scalar::kF32 && target.name == "scan_angle";
    return error <= magnitude * (is_float_angle ? FLT_EPSILON : 8 * DBL_EPSILON) ? 0 : error;
  }

  void convert_colours(Records from, Records to) const {
    if (copied_head_ > 0 && brightening(source_, plan_.colour_range) == 1) return;
    const auto channels = colours_of(source_, from, plan_.colour_range);
    for (int channel = 0; channel < 3; ++channel)
      write_values(plan_.layout.colour[channel], channels[channel], to);
  }

  const RecordSource& source_;
  const RecordPlan& plan_;
  size_t copied_head_ = 0;
};

}  // namespace

double full_brightness(ColourRange range) {
  return range == ColourRange::kWord ? 65535 : range == ColourRange::kByte ? 255 : 1;
}

std::array<std::vector<double>, 3> colours_of(const RecordSource& source, Records records,
                                              ColourRange range) {
  const RecordLayout& layout = source.layout;
  const bool has_channels = layout.colour_coding == ColourCoding::kChannels;
  const double factor = brightening(source, range);
  std::vector<Point> points(has_channels ? 0 : records.count);
  if (!has_channels) decode_colours(layout, records, points.data());
  std::array<std::vector<double>, 3> channels;
  for (int channel = 0; channel < 3; ++channel) {
    std::vector<double>& values = channels[channel];
    values = has_channels ? read_values(layout.colour[channel], records) : std::vector<double>(records.count);
    for (size_t i = 0; i < points.size(); ++i) values[i] = points[i].colour >> (16 - 8 * channel) & 255;
    for (double& value : values) value *= factor;
  }
  return channels;
}

void warn_of_unwritten_fields(std::span<const RecordSource> sources, std::vector<std::string>& warnings) {
  if (std::ranges::any_of(sources, &RecordSource::has_too_many_fields))
    warnings.push_back(fmt::format("only the first {} fields of an input are kept.", kMostWrittenFields));
}

void RecordPlan::append(Field field, const std::string& name) {
  filled_from.push_back(std::exchange(field.name, name));
  field.offset = std::exchange(layout.stride, layout.stride + size_of(field.type));
  layout.attributes.push_back(std::move(field));
}

void convert_sources(std::span<const RecordSource> sources, const RecordPlan& plan,
                     const std::function<void(Records)>& look, const TakeBatches& take,
                     std::vector<std::string>& warnings, Progress& progress) {
  std::mutex mutex;
  Errors worst;
  for (const RecordSource& source : sources) {
    const Converter converter(source, plan);
    const auto convert = [&](Records records) {
      Errors errors;
      std::string bytes = converter.convert(records, errors);
      look({bytes.data(), records.count, plan.layout.stride});
      const std::lock_guard lock(mutex);
      for (const auto& [name, error] : errors) worst[name] = std::max(worst[name], error);
      return bytes;
    };
    source.stream->visit({.convert = convert, .take = take}, progress);
    source.stream->close();
  }
  if (plan.copied_tail == 0) warn_of_unwritten_fields(sources, warnings);
  for (const auto& [name, error] : worst) {
    if (error == 0) continue;
    warnings.push_back(name.empty() && plan.layout.grid
                           ? fmt::format("no LAS grid holds these coordinates exactly, so they moved by up "
                                         "to {:.2g}. PLY would keep them.",
                                         error)
                           : fmt::format("{} changed by up to {:.2g}, to fit the file.",
                                         name.empty() ? "coordinates" : name, error));
  }
}

}  // namespace pixelrace
