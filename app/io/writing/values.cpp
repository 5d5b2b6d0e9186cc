#include "app/io/writing/values.hpp"

#include <fmt/format.h>

#include <cfloat>

#include "app/io/files/strings.hpp"
#include "app/io/records/scalar.hpp"

namespace pixelrace {

bool are_encoded_alike(const Field& one, const Field& other) {
  const auto no_data = [](const Field& field) {
    return field.no_data && !std::isnan(*field.no_data) ? field.no_data : std::nullopt;
  };
  return one.type == other.type && one.mask == other.mask && one.scale == other.scale &&
         one.bias == other.bias && no_data(one) == no_data(other);
}

const Field* field_named(const RecordLayout& layout, std::string_view name) {
  const auto found = std::ranges::find(layout.attributes, name, &Field::name);
  return found == layout.attributes.end() ? nullptr : &*found;
}

std::string unused_name(const RecordLayout& layout, std::string_view name, size_t most_bytes) {
  const std::string whole = name.empty() ? "unnamed" : valid_utf8(name);
  for (int copy = 1;; ++copy) {
    const std::string number = copy == 1 ? "" : fmt::format("_{}", copy);
    size_t length = std::min(whole.size(), most_bytes - number.size());
    while ((whole[length] & 0xC0) == 0x80) --length;  // to the start of a letter
    if (std::string unused = whole.substr(0, length) + number; field_named(layout, unused) == nullptr)
      return unused;
  }
}

Field axis_field(const RecordLayout& layout, int axis) {
  Field field = layout.position[axis];
  if (layout.grid) {
    field.scale = layout.grid->scale[axis];
    field.bias = layout.grid->offset[axis];
  }
  return field;
}

std::vector<double> read_values(const Field& field, Records records) {
  std::vector<double> values(records.count);
  const char* first = records.bytes + field.offset;
  if (const uint8_t mask = field.mask; mask != 0) {
    const int shift = std::countr_zero(mask);
    for (size_t i = 0; i < records.count; ++i) values[i] = (first[i * records.stride] & mask) >> shift;
    return values;
  }
  with_type(field.type, [&]<class T>(T) {
    for (size_t i = 0; i < records.count; ++i)
      values[i] = static_cast<double>(load<T>(first + i * records.stride));
  });
  if (is_scaled(field) || field.no_data) {
    const double scale = field.scale, bias = field.bias, no_data = field.no_data.value_or(NAN);
    for (double& value : values) value = value == no_data ? NAN : value * scale + bias;
  }
  return values;
}

double write_values(const Field& field, std::span<const double> values, Records records) {
  char* first = records.bytes + field.offset;
  double error = 0;  // A NaN never compares greater, so it does not count.
  if (const uint8_t mask = field.mask; mask != 0) {
    const int shift = std::countr_zero(mask);
    for (size_t i = 0; i < records.count; ++i) {
      const int stored = std::min<int>(nearest_of<uint8_t>(values[i]), mask >> shift);
      char& byte = first[i * records.stride];
      byte = static_cast<char>((byte & ~mask) | stored << shift);
      error = std::max(error, std::abs(stored - values[i]));
    }
    return error;
  }
  with_type(field.type, [&]<class T>(T) {
    const double scale = field.scale, bias = field.bias, no_data = field.no_data.value_or(NAN);
    for (size_t i = 0; i < records.count; ++i) {
      const T stored = nearest_of<T>(std::isnan(values[i]) ? no_data : (values[i] - bias) / scale);
      store(first + i * records.stride, stored);
      error = std::max(error, std::abs(static_cast<double>(stored) * scale + bias - values[i]));
    }
  });
  return error;
}

void compact(Records& records, const KeepFlags& keeps) {
  size_t kept = 0;
  for (size_t i = 0; i < records.count; ++i) {
    if (keeps[i] == 0) continue;
    if (kept != i) std::memcpy(records[kept], records[i], records.stride);
    ++kept;
  }
  records.count = kept;
}

KeepFlags finite_among(const RecordLayout& layout, Records records) {
  KeepFlags keeps(records.count, 1);
  for (int axis = 0; axis < 3 && !layout.grid; ++axis) {
    const std::vector<double> values = read_values(layout.position[axis], records);
    for (size_t i = 0; i < records.count; ++i) keeps[i] &= std::abs(values[i]) <= FLT_MAX ? 1 : 0;
  }
  return keeps;
}

}  // namespace pixelrace
