// What must be known of an origin's points before a file can be planned for them.
#pragma once

#include "app/io/las/header.hpp"
#include "app/io/writing/record_stream.hpp"

namespace pixelrace {

/// What a field's values have in common.
struct ValueRange {
  double min = INFINITY, max = -INFINITY;
  bool has_nan = false, is_whole = true;
  /// Each is a multiple of the step of a LAS scan angle.
  bool is_in_scan_steps = true;

  void include(const ValueRange& other);
  double magnitude() const { return std::max({0.0, -min, max}); }
};

/// A LAS grid is no finer than this.
constexpr int kMostDecimals = 9;

/// A damaged record size can make a field of each of thousands of bytes.
constexpr size_t kMostWrittenFields = 300;

/// What the survey finds among the chosen points.
struct PointStatistics {
  uint64_t points = 0;
  Bounds bounds;
  /// How many decimals the coordinates need, up to kMostDecimals.
  glm::ivec3 decimals{0};
  /// There is a range for each of the layout's attributes.
  std::vector<ValueRange> ranges;
};

struct RecordSource {
  RecordStream* stream = nullptr;
  /// It has all the fields that the records hold. A plan may rename them.
  RecordLayout layout;
  /// Describes the records as they are given, which for LAZ may be without their wave packets.
  std::optional<LasHeader> las;
  bool had_wave_packets = false;
  bool has_too_many_fields = false;
  /// The path of its file, for messages.
  std::string name;
  std::optional<GpsTimeKind> gps_time;

  // From the survey.
  PointStatistics found;
  /// Both go by all the points, chosen or not, as they do on the screen.
  ColourRange colour_range = ColourRange::kByte;
  bool is_lit = false;
};

RecordSource outline_of(RecordStream& stream);
void survey(RecordSource& source, Progress& progress);

}  // namespace pixelrace
