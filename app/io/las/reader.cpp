#include <ranges>

#include "app/io/las/fields.hpp"
#include "app/io/las/laz.hpp"
#include "app/io/records/binary.hpp"
#include "app/io/records/format.hpp"

namespace pixelrace {
namespace {

/// Up to 255 records, spread evenly over [first, end).
std::string sample_records(const InputFile& file, const LasHeader& header, uint64_t first, uint64_t end) {
  const uint64_t samples = std::min<uint64_t>(end - first, 255);
  std::string sample;
  for (uint64_t i = 0; i < samples; ++i) {
    const uint64_t record = first + i * (end - first) / samples;
    sample += file.read_up_to(header.point_offset + record * header.point_size, header.point_size);
  }
  return sample;
}

/// The longest side of the box around the records' positions, in steps of the grid.
double steps_spanned(std::string_view records, size_t point_size) {
  Bounds bounds;
  for (size_t at = 0; at < records.size(); at += point_size) {
    const auto [x, y, z] = load<std::array<int32_t, 3>>(&records[at]);
    bounds.include(glm::dvec3(x, y, z));
  }
  return largest_of(bounds.max - bounds.min);
}

/// Where the records end that are not padding, which is one byte over and over.
uint64_t end_before_padding(const InputFile& file, const LasHeader& header, uint64_t room) {
  const auto is_padding = [&](uint64_t record) {
    const std::string bytes =
        file.read_up_to(header.point_offset + record * header.point_size, header.point_size);
    return bytes.find_first_not_of(bytes[0]) == std::string::npos;
  };
  if (room <= header.points || !is_padding(room - 1)) return room;
  return *std::ranges::partition_point(std::views::iota(header.points, room), std::not_fn(is_padding));
}

/// Whether the records after the counted ones, up to `end`, are points. Other bytes would lie all over the
/// grid.
bool are_uncounted_points(const InputFile& file, const LasHeader& header, uint64_t end) {
  if (header.points == 0) return true;
  constexpr double kAnySite = 1 << 26, kMostGrowth = 16;
  const std::string counted = sample_records(file, header, 0, header.points);
  const std::string all =
      counted + sample_records(file, header, header.points, end) + sample_records(file, header, end - 1, end);
  return steps_spanned(all, header.point_size) <=
         std::clamp(kMostGrowth * steps_spanned(counted, header.point_size), kAnySite, double{1 << 29});
}

/// A writer fills in the count last, so one that was stopped, or that appended points, leaves it too low.
Reading read_plain_points(const InputFile& file, const LasHeader& header) {
  const uint64_t bytes = header.end_of_points - header.point_offset;
  const uint64_t room = end_before_padding(file, header, bytes / header.point_size);
  const bool has_more = room > header.points && are_uncounted_points(file, header, room);
  const bool ends_in_a_record = bytes % header.point_size != 0 && room == bytes / header.point_size;
  const uint64_t whole = has_more ? room : std::min(header.points, room);
  Reading reading = read_binary_records(file, las_layout(header, sample_records(file, header, 0, whole)),
                                        header.point_offset, whole);
  if (whole < header.points) {
    reading.warn_of_missing_points(file.cut_short(whole, header.points));
  } else if (has_more && ends_in_a_record) {
    reading.warn_of_missing_points(file.cut_short(whole, whole + 1));
  } else if (has_more) {
    reading.warn(undercount_warning(file, header, whole));
  } else if (room > whole && bytes % header.point_size == 0) {
    reading.warn_of_missing_points(file.message(
        "the header counts {} points, but the file has room for {}. The rest are left out, since they "
        "do not lie with the others.",
        whole, room));
  }
  return reading;
}

bool is_geographic(const LasHeader& header, const glm::dvec3& min, const glm::dvec3& max) {
  if (min.x < -180 || max.x > 360 || min.y < -90 || max.y > 90) return false;
  // With no coordinate system named, degrees show in steps far finer across than up.
  const glm::dvec3 scale = glm::abs(header.grid.scale);
  return header.system.geographic.value_or(scale.x <= 1e-6 && scale.z >= 999 * scale.x);
}

Reading read_las(const InputFile& file, const ReadOptions& /*options*/, Progress& progress) {
  const LasHeader header = read_las_header(file);
  Reading reading =
      header.compressed ? read_laz_points(file, header, progress) : read_plain_points(file, header);
  reading.gps_time = header.gps_time();
  reading.layout.geographic = is_geographic(header, header.stated_min, header.stated_max);
  reading.describe_with([header](Summary& cloud) {
    cloud.format = fmt::format("{} 1.{}, point format {}",
                               !header.compressed ? "LAS"
                               : header.copc      ? "COPC LAZ"
                                                  : "LAZ",
                               header.minor_version, header.point_format);
    cloud.up = kZUp;
    cloud.crs = header.system;
    cloud.geographic = is_geographic(header, cloud.min, cloud.max);
  });
  return reading;
}

}  // namespace

extern const Format kLasFormat{
    .name = "LAS, LAZ", .endings = {".las", ".laz"}, .signatures = {"LASF"}, .read = read_las};

}  // namespace pixelrace
