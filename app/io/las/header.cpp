#include "app/io/las/header.hpp"

#include <cfloat>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

std::optional<bool> geotiff_is_geographic(const std::string& keys) {
  constexpr uint16_t kModelTypeKey = 1024;
  constexpr uint16_t kGeographicModel = 2;
  for (size_t at = 8; at + 8 <= keys.size(); at += 8) {
    if (load<uint16_t>(&keys[at]) == kModelTypeKey) return load<uint16_t>(&keys[at + 6]) == kGeographicModel;
  }
  return std::nullopt;
}

std::optional<bool> wkt_is_geographic(const std::string& text) {
  const auto has = [&](const char* keyword) { return text.find(keyword) != std::string::npos; };
  if (has("PROJCS") || has("PROJCRS") || has("GEOCCS") || has("LOCAL_CS")) return false;
  if (has("GEOGCS") || has("GEOGCRS")) return true;
  return std::nullopt;
}

/// Stops at the first record that does not fit before `end`: writers often miscount them.
void read_variable_records(const InputFile& file, uint64_t offset, uint64_t end, uint32_t count,
                           bool extended, LasHeader& header) {
  const size_t head_size = extended ? 60 : 54;
  count = std::min<uint32_t>(count, kMaxTextBytes / head_size);
  for (; count > 0 && offset < end && end - offset >= head_size; --count) {
    const std::string head = file.read_up_to(offset, head_size);
    const std::string user = head.substr(2, std::min<size_t>(head.find('\0', 2) - 2, 16));
    const auto id = load<uint16_t>(&head[18]);
    const uint64_t length = extended ? load<uint64_t>(&head[20]) : load<uint16_t>(&head[20]);
    offset += head_size;
    if (length > end - offset) return;
    const auto body = [&] { return file.read_up_to(offset, std::min<uint64_t>(length, kMaxTextBytes)); };
    if (user == "LASF_Spec" && id == 4) header.extra_bytes = body();
    if (user == "laszip encoded" && id == 22204) header.laszip = body();
    if (user == "copc") header.copc = true;
    if (user == "copc" && id == 1) header.copc_info = body();
    if (user == "LASF_Projection" && !header.geographic) {
      if (id == 34735) header.geographic = geotiff_is_geographic(body());
      if (id == 2112) header.geographic = wkt_is_geographic(body());
    }
    offset += length;
  }
}

Grid read_grid(const InputFile& file, const std::string& bytes) {
  Grid grid;
  for (int axis = 0; axis < 3; ++axis) {
    const double scale = grid.scale[axis] = load<double>(&bytes[las_at::kScale + 8 * axis]);
    const double offset = grid.offset[axis] = load<double>(&bytes[las_at::kOffset + 8 * axis]);
    if (!(std::abs(scale) >= FLT_MIN && std::abs(scale) * 0x1p32 + std::abs(offset) <= FLT_MAX)) {
      file.fail("byte {}: expected a finite offset and a finite scale other than 0 for {}, found {} and {}",
                las_at::kScale + 8 * axis, "xyz"[axis], offset, scale);
    }
  }
  return grid;
}

}  // namespace

LasHeader read_las_header(const InputFile& file) {
  using namespace las_at;
  const std::string bytes = file.read_up_to(0, kEndOfNewHeader);
  if (!bytes.starts_with("LASF"))
    file.fail("byte 0: expected \"LASF\", found {}", excerpt(bytes.substr(0, 4)));
  const auto require_bytes = [&](uint64_t count) {
    if (file.size() < count)
      file.fail("cut short: expected a header of {} bytes, found {}", count, file.size());
  };
  require_bytes(kEndOfOldHeader);

  const int major_version = load<uint8_t>(&bytes[kVersion]);
  const auto format_byte = load<uint8_t>(&bytes[kPointFormat]);
  LasHeader header{.minor_version = load<uint8_t>(&bytes[kVersion + 1]),
                   .point_format = format_byte & 0x3F,
                   .compressed = (format_byte & 0xC0) != 0,
                   .point_size = load<uint16_t>(&bytes[kPointSize]),
                   .points = load<uint32_t>(&bytes[kLegacyPointCount]),
                   .point_offset = load<uint32_t>(&bytes[kPointOffset]),
                   .end_of_points = file.size()};
  if (major_version != 1 || header.minor_version > 4) {
    file.fail("byte {}: expected LAS 1.0 to 1.4, found {}.{}", kVersion, major_version, header.minor_version);
  }
  if (header.point_format >= std::ssize(kLasPointSizes)) {
    file.fail("byte {}: expected point format 0 to 10, found {}", kPointFormat, header.point_format);
  }
  if (header.point_size < kLasPointSizes[header.point_format]) {
    file.fail("byte {}: expected records of at least {} bytes for point format {}, found {}", kPointSize,
              kLasPointSizes[header.point_format], header.point_format, header.point_size);
  }
  const size_t header_size = load<uint16_t>(&bytes[kHeaderSize]);
  const size_t least_size = header.minor_version == 4 ? kEndOfNewHeader : kEndOfOldHeader;
  if (header_size < least_size) {
    file.fail("byte {}: expected a header size of at least {}, found {}", kHeaderSize, least_size,
              header_size);
  }
  if (header.point_offset < header_size) {
    file.fail("byte {}: expected the points to follow the header's {} bytes, found them placed at byte {}",
              kPointOffset, header_size, header.point_offset);
  }
  require_bytes(header.point_offset);
  header.grid = read_grid(file, bytes);
  for (int axis = 0; axis < 3; ++axis) {
    header.stated_max[axis] = load<double>(&bytes[kBounds + 16 * axis]);
    header.stated_min[axis] = load<double>(&bytes[kBounds + 16 * axis + 8]);
  }
  read_variable_records(file, header_size, header.point_offset, load<uint32_t>(&bytes[kRecordCount]), false,
                        header);

  if (header.minor_version == 4) {
    if (const auto points = load<uint64_t>(&bytes[kPointCount]); points != 0) header.points = points;
    const auto offset = load<uint64_t>(&bytes[kExtendedRecordOffset]);
    const auto count = load<uint32_t>(&bytes[kExtendedRecordCount]);
    if (count > 0 && offset >= header.point_offset && offset < file.size()) {
      header.end_of_points = offset;
      read_variable_records(file, offset, file.size(), count, true, header);
    }
  }
  return header;
}

}  // namespace pixelrace
