#pragma once

#include <map>

#include "app/io/crs/parts.hpp"
#include "app/io/files/input_file.hpp"
#include "app/io/records/gps_time.hpp"
#include "app/io/records/layout.hpp"
#include "cuda/base/progress.hpp"
#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

/// Where the public header block keeps its values.
namespace las_at {
constexpr size_t kSourceId = 4;
constexpr size_t kEncoding = 6;
constexpr size_t kVersion = 24;
constexpr size_t kSystem = 26;
constexpr size_t kSoftware = 58;
constexpr size_t kCreationDay = 90;
constexpr size_t kHeaderSize = 94;
constexpr size_t kPointOffset = 96;
constexpr size_t kRecordCount = 100;
constexpr size_t kPointFormat = 104;
constexpr size_t kPointSize = 105;
constexpr size_t kLegacyPointCount = 107;
constexpr size_t kPointsByReturn = 111;
constexpr size_t kScale = 131;
constexpr size_t kOffset = 155;
constexpr size_t kBounds = 179;
constexpr size_t kEndOfOldHeader = 227;
constexpr size_t kWaveformOffset = 227;
constexpr size_t kExtendedRecordOffset = 235;
constexpr size_t kExtendedRecordCount = 243;
constexpr size_t kPointCount = 247;
constexpr size_t kLongPointsByReturn = 255;
constexpr size_t kEndOfNewHeader = 375;
constexpr size_t kLatestTime = 375;
constexpr size_t kEarliestTime = 383;
constexpr size_t kTimeOffset = 391;
}  // namespace las_at

/// The bits of the header's global encoding.
namespace las_bit {
constexpr uint16_t kStandardTime = 1;
constexpr uint16_t kWaveformsWithin = 2;
constexpr uint16_t kWaveformsBeside = 4;
constexpr uint16_t kWkt = 16;
constexpr uint16_t kOffsetTime = 64;
}  // namespace las_bit

/// The size of the public header block in each minor version.
constexpr std::array<size_t, 6> kLasHeaderSizes = {227, 227, 227, 235, 375, 393};

/// The size of each point format, before any extra bytes.
constexpr std::array<size_t, 11> kLasPointSizes = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};

constexpr size_t kWavePacketBytes = 29;

/// Where a variable-length record lies, and what kind it is.
struct LasRecord {
  static constexpr uint16_t kExtraBytes = 4, kWkt = 2112, kLaszip = 22204, kGeoKeys = 34735,
                            kGeoDoubles = 34736, kGeoText = 34737, kWaveforms = 65535;

  std::string user;
  uint16_t id = 0;
  /// An extended record follows the points.
  bool is_extended = false;
  /// The place and the size of the body, which follows the head.
  uint64_t offset = 0, bytes = 0;

  size_t head_size() const { return is_extended ? 60 : 54; }
  bool is(std::string_view by, uint16_t kind) const { return id == kind && user == by; }
};

struct LasHeader {
  /// The public header block as the file has it, padded to the size of the latest version's.
  std::string block;
  int minor_version = 0;
  int point_format = 0;
  bool compressed = false;
  size_t point_size = 0;
  uint64_t points = 0;
  uint64_t point_offset = 0;
  /// Where extended records begin, or else the end of the file.
  uint64_t end_of_points = 0;
  Grid grid;
  /// Writers often get these wrong, so the cloud has its own.
  glm::dvec3 stated_min{0};
  glm::dvec3 stated_max{0};

  // From the variable-length records.
  std::vector<LasRecord> records;
  std::string extra_bytes;
  std::string laszip;
  bool copc = false;
  std::string copc_info;
  StatedSystem system;

  uint16_t encoding() const { return load<uint16_t>(&block[las_at::kEncoding]); }
  GpsTimeKind gps_time() const;
  /// Formats 6 to 10 came with LAS 1.4 and order their fields differently.
  bool has_new_format() const { return point_format >= 6; }
  bool has_wave_packets() const { return point_format == 4 || point_format == 5 || point_format >= 9; }
  size_t extra_size() const { return point_size - kLasPointSizes[point_format]; }
};

LasHeader read_las_header(const InputFile& file);

/// The warning for a file that holds more points than its header counts.
std::string undercount_warning(const InputFile& file, const LasHeader& header, uint64_t found);

/// Describes the same records less any wave packets: formats 4, 5, 9 and 10 are then 1, 3, 6 and 8.
LasHeader without_waveforms(LasHeader header);

/// The level in a COPC file's octree of the chunk at each offset; 0 is the coarsest. It only decides what is
/// read first, so whatever is damaged is left out.
std::map<uint64_t, int32_t> copc_levels(const InputFile& file, const LasHeader& header);

}  // namespace pixelrace
