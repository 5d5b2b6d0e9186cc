// Facts from the EPSG dataset, which the build takes from PROJ's database.
#pragma once

#include "render/core/coordinate_system.hpp"

namespace pixelrace {

/// The letters are those of epsg.sql.
enum class SystemKind : char {
  kProjected = 'P',
  kGeographic = 'G',
  kEarthCentred = 'E',
  kVertical = 'V',
  kCompound = 'C',
  kLocal = 'L'
};

struct EpsgSystem {
  int code = 0;
  SystemKind kind = SystemKind::kProjected;
  /// The codes of its units or, for a compound system, of its two parts. 0 is none.
  int horizontal = 0, vertical = 0;
  std::string_view name;
};

std::optional<EpsgSystem> epsg_system(int code);
/// The name must be exactly the one that EPSG or ESRI gives the system.
std::optional<EpsgSystem> epsg_system_named(std::string_view name, SystemKind kind);
/// Nothing unless it is a unit of length.
std::optional<Unit> epsg_unit(int code);
/// Nothing for a size that no unit can have. Its name goes by its size, and is `name` only as a last resort.
std::optional<Unit> unit_measuring(double metres, std::string_view name = {});
std::optional<int> epsg_code_of(const Unit& unit);

/// The WKT 1 nodes for the datum of a geographic, Earth-centred or vertical system. Empty for any other.
std::string_view epsg_datum_wkt(int code);

struct EpsgProjection {
  /// The code of the geographic system that is projected.
  int base = 0;
  /// The WKT 1 nodes for the method and its parameters, with lengths in the system's unit.
  std::string_view wkt;
};
/// Nothing unless it is a projected system whose method has a name in WKT 1.
std::optional<EpsgProjection> epsg_projection(int code);

}  // namespace pixelrace
