#include "app/io/las/fields.hpp"

#include "app/io/records/placement.hpp"
#include "app/io/records/scalar.hpp"

namespace pixelrace {
namespace {

using enum Scalar;

void add_standard_fields(const LasHeader& header, RecordLayout& layout) {
  const auto add_if_used = [&](Field field) {
    field.drop_if_all_zero = true;
    layout.add_attribute(std::move(field));
  };
  const int format = header.point_format;
  layout.add_attribute({"intensity", kU16, 12});
  if (header.has_new_format()) {
    layout.add_attribute({"classification", kU8, 16});
    add_if_used({"return_number", kU8, 14, 0x0F});
    add_if_used({"number_of_returns", kU8, 14, 0xF0});
    add_if_used({"scan_angle", kI16, 18, 0, kDegreesAScanStep});
    add_if_used({"point_source_id", kU16, 20});
    add_if_used({"gps_time", kF64, 22});
  } else {
    // LAS 1.1 took the top three bits of the class for flags.
    layout.add_attribute({"classification", kU8, 15, uint8_t(header.minor_version == 0 ? 0xFF : 0x1F)});
    add_if_used({"return_number", kU8, 14, 0x07});
    add_if_used({"number_of_returns", kU8, 14, 0x38});
    add_if_used({"scan_angle", kI8, 16});
    add_if_used({"point_source_id", kU16, 18});
    if (format != 0 && format != 2) add_if_used({"gps_time", kF64, 20});
  }
  add_if_used({"user_data", kU8, 17});
  if (format == 8 || format == 10) add_if_used({"near_infrared", kU16, 36});

  constexpr std::array<size_t, 11> kColourOffsets = {0, 0, 20, 28, 0, 28, 0, 30, 30, 0, 30};
  if (const size_t at = kColourOffsets[format]; at != 0) {
    layout.colour_coding = ColourCoding::kChannels;
    layout.colour = {Field{"red", kU16, at}, Field{"green", kU16, at + 2}, Field{"blue", kU16, at + 4}};
  }
}

void add_flags(const LasHeader& header, RecordLayout& layout) {
  struct Flag {
    const char* name;
    size_t old_offset;
    uint8_t old_mask, new_mask;
  };
  constexpr size_t kNewOffset = 15;
  for (const Flag& flag :
       {Flag{"withheld", 15, 0x80, 0x04}, Flag{"overlap", 0, 0, 0x08}, Flag{"synthetic", 15, 0x20, 0x01},
        Flag{"key_point", 15, 0x40, 0x02}, Flag{"scan_direction", 14, 0x40, 0x40},
        Flag{"edge_of_flight_line", 14, 0x80, 0x80}, Flag{"scanner_channel", 0, 0, 0x30}}) {
    const bool is_new = header.has_new_format();
    const Field field{.name = flag.name,
                      .type = kU8,
                      .offset = is_new ? kNewOffset : flag.old_offset,
                      .mask = is_new ? flag.new_mask : flag.old_mask,
                      .drop_if_all_zero = true};
    const bool is_part_of_class = !is_new && header.minor_version == 0 && field.offset == 15;
    if (field.mask != 0 && !is_part_of_class) layout.add_attribute(field);
  }
}

/// The types of extra bytes, in the order of their codes from 1.
constexpr std::array kExtraTypes = {kU8, kI8, kU16, kI16, kU32, kI32, kU64, kI64, kF32, kF64};
/// A descriptor's options, and where it keeps their values.
constexpr int kHasNoData = 1, kHasScale = 8, kHasOffset = 16;
constexpr size_t kNoDataAt = 40, kScaleAt = 112, kBiasAt = 136;

/// The 64-bit type in which a descriptor holds a value of this type.
Scalar widest_like(Scalar type) {
  const bool is_signed = with_type(type, []<class T>(T) { return std::is_signed_v<T>; });
  return is_floating(type) ? kF64 : is_signed ? kI64 : kU64;
}

/// One value of an extra-bytes descriptor, which may describe up to three.
Field extra_field(std::string_view descriptor, Scalar type, size_t index) {
  const int options = load<uint8_t>(&descriptor[3]);
  const std::string_view name = descriptor.substr(4, 32);
  Field field{std::string(name.substr(0, name.find('\0'))), type};
  if ((options & kHasNoData) != 0) {
    const double no_data = load_as_double(widest_like(type), &descriptor[kNoDataAt + 8 * index]);
    field.no_data = type == kF32 ? narrowed(no_data) : no_data;
  }
  if ((options & kHasScale) != 0) field.scale = load<double>(&descriptor[kScaleAt + 8 * index]);
  if ((options & kHasOffset) != 0) field.bias = load<double>(&descriptor[kBiasAt + 8 * index]);
  return field;
}

}  // namespace

std::vector<Field> las_extra_fields(const LasHeader& header) {
  std::vector<Field> fields;
  size_t offset = kLasPointSizes[header.point_format];
  for (std::string_view rest = header.extra_bytes; rest.size() >= kExtraDescriptorBytes;
       rest.remove_prefix(kExtraDescriptorBytes)) {
    const size_t code = load<uint8_t>(&rest[2]);
    if (code > 3 * kExtraTypes.size()) break;
    if (code == 0) {
      offset += load<uint8_t>(&rest[3]);  // The length of bytes that have no type.
      continue;
    }
    const size_t values = (code - 1) / kExtraTypes.size() + 1;
    for (size_t index = 0; index < values; ++index) {
      Field field = extra_field(rest, kExtraTypes[(code - 1) % kExtraTypes.size()], index);
      if (values > 1) field.name += fmt::format("_{}", index);
      field.offset = offset;
      offset += size_of(field.type);
      if (offset > header.point_size) return fields;
      fields.push_back(std::move(field));
    }
  }
  return fields;
}

std::string las_descriptor_of(const Field& field) {
  std::string descriptor(kExtraDescriptorBytes, '\0');
  store<uint8_t>(&descriptor[2], std::ranges::find(kExtraTypes, field.type) - kExtraTypes.begin() + 1);
  store<uint8_t>(&descriptor[3], (field.no_data ? kHasNoData : 0) | (field.scale != 1 ? kHasScale : 0) |
                                     (field.bias != 0 ? kHasOffset : 0));
  field.name.copy(&descriptor[4], 32);
  if (field.no_data)
    with_type(widest_like(field.type),
              [&]<class T>(T) { store(&descriptor[kNoDataAt], nearest_of<T>(*field.no_data)); });
  if (field.scale != 1) store(&descriptor[kScaleAt], field.scale);
  if (field.bias != 0) store(&descriptor[kBiasAt], field.bias);
  return descriptor;
}

RecordLayout las_layout(const LasHeader& header, std::string_view sample) {
  std::vector<glm::dvec3> steps;
  for (size_t at = 0; at + header.point_size <= sample.size(); at += header.point_size) {
    steps.emplace_back(load<int32_t>(&sample[at]), load<int32_t>(&sample[at + 4]),
                       load<int32_t>(&sample[at + 8]));
  }
  RecordLayout layout{.stride = header.point_size,
                      .position = {Field{"x", kI32, 0}, Field{"y", kI32, 4}, Field{"z", kI32, 8}},
                      .grid = Grid{header.grid.offset, header.grid.scale, median_of(steps)}};
  add_standard_fields(header, layout);
  add_flags(header, layout);
  for (const Field& field : las_extra_fields(header)) layout.add_attribute(field);
  return layout;
}

}  // namespace pixelrace
