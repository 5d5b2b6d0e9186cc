#pragma once

#include <string>
#include <vector>

#include "app/state/model_source.hpp"
#include "render/cloud/point_cloud.hpp"
#include "render/frame/renderer.hpp"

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

/// Each of these wall times runs until the picture that shows the change is drawn.
struct OpeningTiming {
  uint64_t points = 0;
  double first_picture_ms = 0, complete_picture_ms = 0;
  /// The second time reads from the cache, if the cloud is one that goes there.
  double second_time_ms = 0;
  double colour_range_ms = 0;
  /// This field was the slowest to colour by. It is empty if the cloud has none.
  std::string field;
  double field_ms = 0;
  /// This filter was the slowest to change, among those on z and on fields that have been read.
  std::string filter;
  double filter_ms = 0;
  /// Turning the clip box takes this long.
  double cut_ms = 0;
  uint64_t peak_private_bytes = 0;
};

/// Opens the source as the window does, drawing it while it fills in. It uses a cache of its own within the
/// folder of `resources`, and leaves the user's entries alone.
OpeningTiming time_opening(Renderer& renderer, const Source& source, LoadResources resources, Size size);

/// Writes a LAS file of built-in terrain with an intensity.
void write_terrain(const fs::path& file, uint64_t points);

}  // namespace pixelrace
