#pragma once

#include <string>
#include <vector>

#include "render/cloud/point_cloud.hpp"

namespace pixelrace {

/// A time is the median of this many.
constexpr size_t kLoadsTimed = 5;

struct LoadTiming {
  std::string format;
  /// `peak_bytes` is how far resident memory rose, or 0 where the system does not say.
  uint64_t points, file_bytes, cloud_bytes, peak_bytes;
  double seconds;
  int threads;
};

/// Writes a binary PLY, a binary PCD, a LAS and a text file one at a time, times the reading of each from
/// the page cache, and deletes it.
std::vector<LoadTiming> time_loading(uint64_t points);

}  // namespace pixelrace
