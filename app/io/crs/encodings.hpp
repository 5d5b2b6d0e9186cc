// The three ways in which a file states a coordinate system: WKT, GeoTIFF keys and PLY comments.
#pragma once

#include "app/io/crs/parts.hpp"

namespace pixelrace {

/// From WKT 1, as OGC or ESRI has it, or WKT 2. Damaged text gives what can be read of it, and no `wkt`.
SystemParts parts_of_wkt(std::string_view text);

/// From WKT or from codes, such as "EPSG:2992+5703". Other text gives an empty result, and nothing throws.
StatedSystem coordinate_system_from(std::string_view text);

/// Whether the system's own WKT says all that the system does, and nothing else.
bool is_stated_by_its_wkt(const StatedSystem& system);

/// The projected or geographic system within WKT 1, less any vertical one. Empty if there is none.
std::string horizontal_wkt(std::string_view wkt);

/// The system's own WKT if that states it, or else WKT 1 made from its codes and units. Empty if nothing is
/// known of the system, or if WKT 1 cannot spell out its code.
std::string wkt_for(const StatedSystem& system);

/// The bytes of the three GeoTIFF tags that describe a coordinate system.
struct GeoKeys {
  std::string directory, doubles, text;
};

/// Whatever is damaged is left out.
SystemParts parts_of_geo_keys(const GeoKeys& keys);

/// They hold the system's EPSG codes, or else its name, and its units.
GeoKeys geo_keys_for(const StatedSystem& crs);

/// Whole lines, each of which begins with "comment".
std::string comments_for(const StatedSystem& system);

/// Other lines are passed over.
StatedSystem system_in_comments(std::string_view header);

}  // namespace pixelrace
