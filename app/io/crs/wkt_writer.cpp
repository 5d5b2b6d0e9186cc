#include <fmt/format.h>

#include <algorithm>

#include "app/io/crs/encodings.hpp"

namespace pixelrace {
namespace {

constexpr const char* kDegreeNode = R"(UNIT["degree",0.0174532925199433])";

std::string in_wkt_quotes(std::string_view name) {
  std::string plain(name.empty() ? "unknown" : name);
  std::ranges::replace(plain, '"', '\'');
  return fmt::format("\"{}\"", plain);
}

std::string wkt_of_unit(const Unit& unit) {
  return fmt::format("UNIT[{},{}]", in_wkt_quotes(unit.name), unit.metres);
}

std::string wkt_of_authority(int code) { return fmt::format(R"(AUTHORITY["EPSG","{}"])", code); }

/// Empty if the tables lack a part of it, or have it in another unit.
std::string wkt_of_code(int code, const std::optional<Unit>& unit) {
  const std::optional<EpsgSystem> system = epsg_system(code);
  if (!system || unit != epsg_unit(system->horizontal)) return {};
  const std::string name = in_wkt_quotes(system->name), authority = wkt_of_authority(code);
  const std::string_view datum = epsg_datum_wkt(code);
  if (system->kind == SystemKind::kGeographic && !datum.empty())
    return fmt::format("GEOGCS[{},{},{},{}]", name, datum, kDegreeNode, authority);
  if (!unit) return {};
  if (system->kind == SystemKind::kEarthCentred && !datum.empty())
    return fmt::format("GEOCCS[{},{},{},{}]", name, datum, wkt_of_unit(*unit), authority);
  const std::optional<EpsgProjection> projection = epsg_projection(code);
  const std::string base = projection ? wkt_of_code(projection->base, std::nullopt) : "";
  if (!projection || base.empty()) return {};
  return fmt::format("PROJCS[{},{},{},{},{}]", name, base, projection->wkt, wkt_of_unit(*unit), authority);
}

std::string wkt_of_x_and_y(const StatedSystem& system) {
  StatedSystem part{horizontal_part(system)};
  part.wkt = horizontal_wkt(system.wkt);
  if (is_stated_by_its_wkt(part)) return part.wkt;
  if (!part.code.empty()) return wkt_of_code(epsg_number_in(part.code).value_or(0), part.horizontal);
  if (system.geographic == true) {
    return fmt::format(
        R"(GEOGCS[{},DATUM["unknown",SPHEROID["WGS 84",6378137,298.257223563]],PRIMEM["Greenwich",0],{}])",
        in_wkt_quotes(part.name), kDegreeNode);
  }
  const std::optional<Unit> unit = part.horizontal ? part.horizontal : system.vertical;
  if (!unit) return {};
  return fmt::format(R"(LOCAL_CS[{},LOCAL_DATUM["unknown",32767],{},AXIS["X",EAST],AXIS["Y",NORTH]])",
                     in_wkt_quotes(part.name), wkt_of_unit(*unit));
}

/// What follows `plus`, or nothing.
std::string after_plus(const std::string& text, std::string_view plus) {
  const size_t at = text.find(plus);
  return at == std::string::npos ? "" : text.substr(at + plus.size());
}

}  // namespace

bool is_stated_by_its_wkt(const StatedSystem& system) {
  const StatedSystem in_wkt = coordinate_system_from(system.wkt);
  return !in_wkt.wkt.empty() && in_wkt.horizontal == system.horizontal &&
         in_wkt.unit_of_z() == system.unit_of_z() && !are_different(in_wkt, system);
}

std::string horizontal_wkt(std::string_view wkt) {
  wkt.remove_prefix(std::min({wkt.find("PROJCS["), wkt.find("GEOGCS["), wkt.size()}));
  int depth = 0;
  bool is_quoted = false;
  for (size_t at = 0; at < wkt.size(); ++at) {
    is_quoted ^= wkt[at] == '"';
    if (is_quoted) continue;
    if (wkt[at] == '[') ++depth;
    if (wkt[at] == ']' && --depth == 0) return std::string(wkt.substr(0, at + 1));
  }
  return {};
}

std::string wkt_for(const StatedSystem& system) {
  if (is_stated_by_its_wkt(system)) return system.wkt;
  std::string across = wkt_of_x_and_y(system);
  const std::string name = after_plus(system.name, " + ");
  const int code = epsg_number_in("EPSG:" + after_plus(system.code, "+")).value_or(0);
  const bool says_more =
      !name.empty() || code != 0 || system.vertical != coordinate_system_from(across).unit_of_z();
  if (across.empty() || !system.vertical || !says_more) return across;
  const std::string_view datum = epsg_datum_wkt(code);
  // Files often give a vertical system's code with another unit, which only its datum then fits.
  const bool has_code = code != 0 && parts_of_epsg_code(code).vertical.unit == system.vertical;
  return fmt::format(R"(COMPD_CS[{},{},VERT_CS[{},{},{},AXIS["Z",UP]{}]])", in_wkt_quotes(system.name),
                     across, in_wkt_quotes(name), datum.empty() ? R"(VERT_DATUM["unknown",2005])" : datum,
                     wkt_of_unit(*system.vertical), has_code ? "," + wkt_of_authority(code) : "");
}

}  // namespace pixelrace
