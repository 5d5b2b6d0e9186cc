#include "app/io/las/header.hpp"
#include "app/io/las/laz.hpp"
#include "app/io/records/binary.hpp"
#include "app/io/records/format.hpp"
#include "app/io/records/placement.hpp"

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
    constexpr double kDegreesAStep = 0.006;
    layout.add_attribute({"classification", kU8, 16});
    add_if_used({"return_number", kU8, 14, 0x0F});
    add_if_used({"number_of_returns", kU8, 14, 0xF0});
    add_if_used({"scan_angle", kI16, 18, 0, kDegreesAStep});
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

/// One value of an extra-bytes descriptor, which may describe up to three.
Field extra_field(std::string_view descriptor, Scalar type, size_t index) {
  constexpr int kHasNoData = 1, kHasScale = 8, kHasOffset = 16;
  const int options = load<uint8_t>(&descriptor[3]);
  const std::string_view name = descriptor.substr(4, 32);
  Field field{std::string(name.substr(0, name.find('\0'))), type};
  if ((options & kHasNoData) != 0) {
    const bool is_signed = with_type(type, []<class T>(T) { return std::is_signed_v<T>; });
    const double no_data = load_as_double(is_floating(type) ? kF64
                                          : is_signed       ? kI64
                                                            : kU64,
                                          &descriptor[40 + 8 * index]);
    field.no_data = type == kF32 ? narrowed(no_data) : no_data;
  }
  if ((options & kHasScale) != 0) field.scale = load<double>(&descriptor[112 + 8 * index]);
  if ((options & kHasOffset) != 0) field.bias = load<double>(&descriptor[136 + 8 * index]);
  return field;
}

void add_extra_fields(const LasHeader& header, RecordLayout& layout) {
  constexpr size_t kDescriptorSize = 192;
  constexpr std::array kTypes = {kU8, kI8, kU16, kI16, kU32, kI32, kU64, kI64, kF32, kF64};
  size_t offset = kLasPointSizes[header.point_format];
  for (std::string_view rest = header.extra_bytes; rest.size() >= kDescriptorSize;
       rest.remove_prefix(kDescriptorSize)) {
    const size_t code = load<uint8_t>(&rest[2]);
    if (code > 3 * kTypes.size()) return;
    if (code == 0) {
      offset += load<uint8_t>(&rest[3]);  // The length of bytes that have no type.
      continue;
    }
    const size_t values = (code - 1) / kTypes.size() + 1;
    for (size_t index = 0; index < values; ++index) {
      Field field = extra_field(rest, kTypes[(code - 1) % kTypes.size()], index);
      if (values > 1) field.name += fmt::format("_{}", index);
      field.offset = offset;
      offset += size_of(field.type);
      if (offset > header.point_size) return;
      layout.add_attribute(field);
    }
  }
}

Reading read_plain_points(const InputFile& file, const LasHeader& header) {
  const uint64_t room = (header.end_of_points - header.point_offset) / header.point_size;
  const uint64_t whole = std::min(header.points, room);
  const uint64_t samples = std::min<uint64_t>(whole, 255);
  std::string sample;
  for (uint64_t i = 0; i < samples; ++i) {
    sample +=
        file.read_up_to(header.point_offset + i * whole / samples * header.point_size, header.point_size);
  }
  Reading reading = read_binary_records(file, las_layout(header, sample), header.point_offset, whole);
  if (whole < header.points) reading.warn(file.cut_short(whole, header.points));
  if (header.points == 0 && room > 0) {
    reading.warn(file.message(
        "the header counts 0 points, though there is room for {}: its writer may not have finished.", room));
  }
  return reading;
}

bool is_geographic(const LasHeader& header, const glm::dvec3& min, const glm::dvec3& max) {
  if (min.x < -180 || max.x > 360 || min.y < -90 || max.y > 90) return false;
  // With no coordinate system named, degrees show in steps far finer across than up.
  const glm::dvec3 scale = glm::abs(header.grid.scale);
  return header.geographic.value_or(scale.x <= 1e-6 && scale.z >= 999 * scale.x);
}

Reading read_las(const InputFile& file, const ReadOptions& /*options*/, Progress& progress) {
  const LasHeader header = read_las_header(file);
  Reading reading =
      header.compressed ? read_laz_points(file, header, progress) : read_plain_points(file, header);
  reading.layout.geographic = is_geographic(header, header.stated_min, header.stated_max);
  reading.describe_with([header](Summary& cloud) {
    cloud.format = fmt::format("{} 1.{}, point format {}",
                               !header.compressed ? "LAS"
                               : header.copc      ? "COPC LAZ"
                                                  : "LAZ",
                               header.minor_version, header.point_format);
    cloud.up = kZUp;
    cloud.geographic = is_geographic(header, cloud.min, cloud.max);
  });
  return reading;
}

}  // namespace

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
  add_extra_fields(header, layout);
  return layout;
}

extern const Format kLasFormat{
    .name = "LAS, LAZ", .endings = {".las", ".laz"}, .signatures = {"LASF"}, .read = read_las};

}  // namespace pixelrace
