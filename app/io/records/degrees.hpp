// Longitude and latitude in a file that does not call them so. Taken as lengths, they are drawn as a line.
#pragma once

#include "app/io/records/reading.hpp"

namespace pixelrace {

/// Whether the bounds are those of degrees beside a height, with the longitude on axis 0 or 1. `has_finer_xy`
/// if the file gives x and y far more decimals than z.
inline bool looks_like_degrees(const CloudFacts& cloud, int longitude_axis, bool has_finer_xy) {
  const int latitude_axis = 1 - longitude_axis;
  if (cloud.min[longitude_axis] < -180 || cloud.max[longitude_axis] > 360 || cloud.min[latitude_axis] < -90 ||
      cloud.max[latitude_axis] > 90)
    return false;
  // A degree is about 100 km, so any relief is then far taller than it is wide, and more so than a mast.
  const double width = std::max(cloud.max.x - cloud.min.x, cloud.max.y - cloud.min.y);
  return width > 0 && cloud.max.z - cloud.min.z > (has_finer_xy ? 20 : 1000) * width;
}

/// Whether x is called an easting, which is never an angle.
inline bool names_lengths(const RecordLayout& layout) {
  return plain_name(layout.position[0].name) == "easting";
}

/// Once the bounds are known, takes x and y for longitude and latitude if they look so.
inline void recognise_degrees(Reading& reading, bool has_finer_xy) {
  reading.describe_with([has_finer_xy](Summary& cloud) {
    cloud.geographic = cloud.geographic || looks_like_degrees(cloud, 0, has_finer_xy);
  });
}

}  // namespace pixelrace
