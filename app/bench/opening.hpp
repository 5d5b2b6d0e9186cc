#pragma once

#include "app/state/model_source.hpp"
#include "render/frame/renderer.hpp"

namespace pixelrace {

/// Wall times, each until the picture that shows it is drawn.
struct OpeningTiming {
  uint64_t points = 0;
  double first_picture_ms = 0, complete_picture_ms = 0;
  /// From the cache, if the cloud is one that goes there.
  double second_time_ms = 0;
  double colour_range_ms = 0;
  /// The slowest of its fields to colour by, if it has any.
  std::string field;
  double field_ms = 0;
  /// The slowest change of a filter on a field that has been read, or on z; and that filter.
  std::string filter;
  double filter_ms = 0;
  /// Of a turned clip box.
  double cut_ms = 0;
  uint64_t peak_private_bytes = 0;
};

/// Opens the source as the window does, drawing it while it fills in. It uses a cache of its own within the
/// folder of `resources`, and leaves the user's entries alone.
OpeningTiming time_opening(Renderer& renderer, const Source& source, LoadResources resources, Size size);

/// A LAS file of built-in terrain with an intensity.
void write_terrain(const std::filesystem::path& file, uint64_t points);

}  // namespace pixelrace
