#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pixelrace {

/// The moment from which a file's `gps_time` counts its seconds.
struct GpsTimeKind {
  /// In millions of seconds after the GPS epoch. With none, it is the start of the week.
  std::optional<uint16_t> offset;

  /// The offset of LAS's adjusted standard GPS time.
  static constexpr uint16_t kAdjustedStandard = 1000;

  /// "week", "adjusted_standard" or such as "offset 1400".
  std::string name() const;
  bool operator==(const GpsTimeKind&) const = default;
};

/// PLY has no place for it but a comment. This is the whole line.
std::string gps_time_comment(const GpsTimeKind& kind);
std::optional<GpsTimeKind> gps_time_in_comments(std::string_view header);

}  // namespace pixelrace
