#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace pixelrace {

/// A unit of length.
struct Unit {
  /// The name is spelled as EPSG has it, such as "US survey foot".
  std::string name;
  double metres = 1;

  bool operator==(const Unit&) const = default;
};

inline Unit metre() { return {"metre", 1}; }

/// Finds a unit by EPSG's name or by what people type, in any case: "m", "feet", "ftUS".
std::optional<Unit> unit_named(std::string_view name);
/// A known unit of about this size, or else one called `name`. Files round sizes, and spell names freely.
Unit unit_of_size(double metres, std::string_view name = {});
/// Such as "m" or "US ft". The name, for a unit that has no symbol.
std::string symbol_of(const Unit& unit);
/// The units to offer in a list.
std::span<const Unit> common_units();

/// What a file says of its coordinates. Any part may be unknown.
struct CoordinateSystem {
  /// Such as "NAD83 / Oregon GIC Lambert (ft)", and "EPSG:2992" or "EPSG:2992+5703".
  std::string name, code;
  /// The WKT is kept as the file has it, to be written out again.
  std::string wkt;
  /// Of x and y, unless they are degrees; and of z, if the file names one for it.
  std::optional<Unit> horizontal, vertical;

  /// The name and the code, for a person to read. Empty if there is neither.
  std::string title() const { return name.empty() || code.empty() ? name + code : name + " (" + code + ")"; }
  std::optional<Unit> unit_of_z() const { return vertical ? vertical : horizontal; }

  bool operator==(const CoordinateSystem&) const = default;
};

/// The system without what it says of heights, and so without its WKT.
CoordinateSystem horizontal_part(const CoordinateSystem& crs);

/// Whether some part that both of them know differs. How they are written does not count.
bool are_different(const CoordinateSystem& one, const CoordinateSystem& other);

}  // namespace pixelrace
