#include "app/io/las/header.hpp"

#include <cfloat>

#include "app/io/crs/encodings.hpp"
#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

/// Stops at the first record that does not fit before `end`: writers often miscount them.
void list_records(const InputFile& file, uint64_t offset, uint64_t end, uint32_t count, bool extended,
                  LasHeader& header) {
  const size_t head_size = LasRecord{.is_extended = extended}.head_size();
  count = std::min<uint32_t>(count, kMaxTextBytes / head_size);
  for (; count > 0 && offset < end && end - offset >= head_size; --count) {
    const std::string head = file.read_up_to(offset, head_size);
    const uint64_t length = extended ? load<uint64_t>(&head[20]) : load<uint16_t>(&head[20]);
    offset += head_size;
    if (length > end - offset) return;
    header.records.push_back({head.substr(2, std::min<size_t>(head.find('\0', 2) - 2, 16)),
                              load<uint16_t>(&head[18]), extended, offset, length});
    offset += length;
  }
}

/// LAS 1.3 has one such record at most, which holds the waveforms.
void list_extended_records(const InputFile& file, LasHeader& header) {
  const bool is_counted = header.minor_version >= 4;
  const auto offset =
      load<uint64_t>(&header.block[is_counted ? las_at::kExtendedRecordOffset : las_at::kWaveformOffset]);
  const uint32_t count =
      is_counted ? load<uint32_t>(&header.block[las_at::kExtendedRecordCount])
                 : header.has_wave_packets() && (header.encoding() & las_bit::kWaveformsWithin) != 0;
  if (count == 0 || offset < header.point_offset || offset >= file.size()) return;
  header.end_of_points = offset;
  list_records(file, offset, file.size(), count, true, header);
}

void read_records(const InputFile& file, LasHeader& header) {
  GeoKeys keys;
  std::string wkt, liblas_wkt;
  for (const LasRecord& record : header.records) {
    const auto body = [&] {
      return file.read_up_to(record.offset, std::min<uint64_t>(record.bytes, kMaxTextBytes));
    };
    // Some writers give each field a record of its own.
    if (record.is("LASF_Spec", LasRecord::kExtraBytes) && header.extra_bytes.size() < kMaxTextBytes)
      header.extra_bytes += body();
    if (record.is("laszip encoded", LasRecord::kLaszip)) header.laszip = body();
    if (record.user == "copc") header.copc = true;
    if (record.is("copc", 1)) header.copc_info = body();
    if (record.is("LASF_Projection", LasRecord::kGeoKeys)) keys.directory = body();
    if (record.is("LASF_Projection", LasRecord::kGeoDoubles)) keys.doubles = body();
    if (record.is("LASF_Projection", LasRecord::kGeoText)) keys.text = body();
    if (record.is("LASF_Projection", LasRecord::kWkt)) wkt = body();
    if (record.is("liblas", LasRecord::kWkt)) liblas_wkt = body();
  }
  SystemParts first = parts_of_geo_keys(keys), second = parts_of_wkt(wkt.empty() ? liblas_wkt : wkt);
  if ((header.encoding() & las_bit::kWkt) != 0 && !second.wkt.empty()) std::swap(first, second);
  first.fill_from(second);
  header.system = first.joined();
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
  std::string bytes = file.read_up_to(0, kLasHeaderSizes.back());
  if (!bytes.starts_with("LASF"))
    file.fail("byte 0: expected \"LASF\", found {}", excerpt(bytes.substr(0, 4)));
  const auto require_bytes = [&](uint64_t count) {
    if (file.size() < count)
      file.fail("cut short: expected a header of {} bytes, found {}", count, file.size());
  };
  require_bytes(kEndOfOldHeader);
  bytes.resize(kLasHeaderSizes.back());

  const int major_version = load<uint8_t>(&bytes[kVersion]);
  const auto format_byte = load<uint8_t>(&bytes[kPointFormat]);
  LasHeader header{.block = bytes,
                   .minor_version = load<uint8_t>(&bytes[kVersion + 1]),
                   .point_format = format_byte & 0x3F,
                   .compressed = (format_byte & 0xC0) != 0,
                   .point_size = load<uint16_t>(&bytes[kPointSize]),
                   .points = load<uint32_t>(&bytes[kLegacyPointCount]),
                   .point_offset = load<uint32_t>(&bytes[kPointOffset]),
                   .end_of_points = file.size()};
  if (major_version != 1 || header.minor_version >= std::ssize(kLasHeaderSizes)) {
    file.fail("byte {}: expected LAS 1.0 to 1.5, found {}.{}", kVersion, major_version, header.minor_version);
  }
  if (header.point_format >= std::ssize(kLasPointSizes)) {
    file.fail("byte {}: expected point format 0 to 10, found {}", kPointFormat, header.point_format);
  }
  if (header.point_size < kLasPointSizes[header.point_format]) {
    file.fail("byte {}: expected records of at least {} bytes for point format {}, found {}", kPointSize,
              kLasPointSizes[header.point_format], header.point_format, header.point_size);
  }
  const size_t header_size = load<uint16_t>(&bytes[kHeaderSize]);
  const size_t least_size = header.minor_version >= 4 ? kEndOfNewHeader : kEndOfOldHeader;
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
  std::fill(header.block.begin() + std::min(header_size, bytes.size()), header.block.end(), 0);
  if (const auto points = load<uint64_t>(&bytes[kPointCount]); header.minor_version >= 4 && points != 0)
    header.points = points;
  list_records(file, header_size, header.point_offset, load<uint32_t>(&bytes[kRecordCount]), false, header);
  if (header.minor_version >= 3) list_extended_records(file, header);
  read_records(file, header);
  return header;
}

GpsTimeKind LasHeader::gps_time() const {
  if (minor_version >= 5 && (encoding() & las_bit::kOffsetTime) != 0)
    return {load<uint16_t>(&block[las_at::kTimeOffset])};
  if ((encoding() & las_bit::kStandardTime) != 0) return {GpsTimeKind::kAdjustedStandard};
  return {};
}

std::string undercount_warning(const InputFile& file, const LasHeader& header, uint64_t found) {
  return file.message("the header counts {} points, but the file holds {}. All of them are read.",
                      header.points, found);
}

LasHeader without_waveforms(LasHeader header) {
  if (!header.has_wave_packets()) return header;
  header.point_format -= header.point_format == 4 || header.point_format == 9 ? 3 : 2;
  header.point_size -= kWavePacketBytes;
  return header;
}

std::map<uint64_t, int32_t> copc_levels(const InputFile& file, const LasHeader& header) {
  constexpr size_t kRootPageAt = 40, kEntryBytes = 32;
  constexpr int32_t kIsAPage = -1;
  std::map<uint64_t, int32_t> levels;
  if (header.copc_info.size() < kRootPageAt + 16) return levels;
  std::vector<std::pair<uint64_t, uint64_t>> pages{
      {load<uint64_t>(&header.copc_info[kRootPageAt]), load<uint64_t>(&header.copc_info[kRootPageAt + 8])}};
  // Pages that name one another must not go on for ever.
  for (uint64_t bytes_left = std::min<uint64_t>(file.size(), 64 << 20); !pages.empty();) {
    const std::string page = file.read_up_to(pages.back().first, std::min(pages.back().second, bytes_left));
    pages.pop_back();
    bytes_left -= page.size();
    for (size_t at = 0; at + kEntryBytes <= page.size(); at += kEntryBytes) {
      const auto offset = load<uint64_t>(&page[at + 16]);
      const auto points = load<int32_t>(&page[at + 28]);
      if (points == kIsAPage) pages.emplace_back(offset, load<uint32_t>(&page[at + 24]));
      if (points > 0) levels[offset] = load<int32_t>(&page[at]);
    }
  }
  return levels;
}

}  // namespace pixelrace
