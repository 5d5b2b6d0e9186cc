#pragma once

#include "app/io/files/input_file.hpp"
#include "app/io/records/layout.hpp"
#include "cuda/base/progress.hpp"
#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

/// Where the public header block keeps its values.
namespace las_at {
constexpr size_t kVersion = 24;
constexpr size_t kSoftware = 58;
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
constexpr size_t kExtendedRecordOffset = 235;
constexpr size_t kExtendedRecordCount = 243;
constexpr size_t kPointCount = 247;
constexpr size_t kEndOfNewHeader = 375;
}  // namespace las_at

/// The size of each point format, before any extra bytes.
constexpr std::array<size_t, 11> kLasPointSizes = {20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};

struct LasHeader {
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
  std::string extra_bytes;
  std::string laszip;
  bool copc = false;
  std::string copc_info;
  /// Whether the coordinate system is in degrees, if the file names one.
  std::optional<bool> geographic;

  /// Formats 6 to 10 came with LAS 1.4 and order their fields differently.
  bool has_new_format() const { return point_format >= 6; }
  size_t extra_size() const { return point_size - kLasPointSizes[point_format]; }
};

LasHeader read_las_header(const InputFile& file);

/// `sample` holds some whole point records, from which the grid's centre is chosen.
RecordLayout las_layout(const LasHeader& header, std::string_view sample);

}  // namespace pixelrace
