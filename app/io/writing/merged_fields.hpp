#pragma once

#include "app/io/writing/source.hpp"

namespace pixelrace {

/// A field, as all the sources together have it.
struct MergedField {
  /// Its type holds every source's values. It has no offset yet.
  Field field;
  ValueRange range;
  bool is_in_all = true;
};

/// In the order in which the sources first have them. With `drops_unused`, less those that a format has
/// without being asked, and that are zero throughout.
std::vector<MergedField> merged_fields(std::span<const RecordSource> sources, bool drops_unused);

/// That of the sources that have GPS times, if it can be told. Throws Error if two differ, since a time of
/// the week does not say which week it is.
std::optional<GpsTimeKind> shared_gps_time(std::span<const RecordSource> sources);

bool has_any_colour(std::span<const RecordSource> sources);
bool has_wide_colours(std::span<const RecordSource> sources);

}  // namespace pixelrace
