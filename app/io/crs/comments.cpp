#include <fmt/format.h>

#include "app/io/crs/encodings.hpp"
#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

std::string comment_line(std::string_view key, std::string_view value) {
  if (value.empty()) return {};
  std::string line = fmt::format("comment {} {}", key, value);
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' '; }, ' ');
  return line + '\n';
}

std::string unit_comment(std::string_view key, const std::optional<Unit>& unit) {
  return unit ? comment_line(key, fmt::format("{} {}", unit->metres, unit->name)) : "";
}

/// A size in metres and a name, or a name alone.
std::optional<Unit> unit_in_comment(std::string_view text) {
  const std::string_view first = text.substr(0, text.find(' '));
  const auto size = parse_numbers(first);
  if (!size || size->size() != 1) return unit_named(text);
  return unit_measuring(size->front(), tidy_system_name(text.substr(first.size())));
}

}  // namespace

/// A system that only GeoTIFF parameters define has no WKT, so it keeps just its name and units.
std::string comments_for(const StatedSystem& system) {
  std::string lines = comment_line("crs_name", system.name) + comment_line("crs_code", system.code);
  lines += system.geographic == true ? comment_line("horizontal_unit", "degree")
                                     : unit_comment("horizontal_unit", system.horizontal);
  lines += unit_comment("vertical_unit", system.vertical);
  // Some readers refuse long lines. A line ends after a comma, so that it splits no letter.
  constexpr size_t kLineLength = 150;
  for (std::string_view rest = system.wkt; !rest.empty();) {
    const size_t length = std::min(rest.find(',', kLineLength), rest.size() - 1) + 1;
    lines += comment_line("crs_wkt", rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return lines;
}

StatedSystem system_in_comments(std::string_view header) {
  StatedSystem said;
  const std::string lines = with_plain_line_ends(header);
  for (std::string_view rest = lines; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const auto value_of = [line](std::string_view key) {
      const std::string start = fmt::format("comment {} ", key);
      return line.starts_with(start) ? std::optional(line.substr(start.size())) : std::nullopt;
    };
    if (const auto name = value_of("crs_name")) said.name = tidy_system_name(*name);
    if (const auto code = value_of("crs_code")) said.code = tidy_system_name(*code);
    // Other programs give a code in such words as "Projection: EPSG:4326".
    if (const size_t at = lower_case(line).find("epsg:");
        at != std::string::npos && said.code.empty() && !line.starts_with("comment crs_"))
      said.code =
          coordinate_system_from(line.substr(at, line.find_first_not_of("0123456789+", at + 5) - at)).code;
    if (const auto wkt = value_of("crs_wkt")) said.wkt += *wkt;
    if (const auto unit = value_of("vertical_unit")) said.vertical = unit_in_comment(*unit);
    if (const auto unit = value_of("horizontal_unit")) {
      said.geographic = lower_case(*unit).find("deg") != std::string::npos;
      if (said.geographic == false) said.horizontal = unit_in_comment(*unit);
    }
  }
  StatedSystem system = coordinate_system_from(said.wkt.empty() ? said.code : said.wkt);
  if (const auto named = epsg_system_named(said.name, SystemKind::kGeographic); named && !system.geographic)
    system.geographic = true;
  if (!said.name.empty()) system.name = said.name;
  if (!said.code.empty()) system.code = said.code;
  if (said.horizontal) system.horizontal = said.horizontal;
  if (said.vertical) system.vertical = said.vertical;
  if (said.geographic) system.geographic = said.geographic;
  if (system.geographic == true) system.horizontal.reset();
  return system;
}

}  // namespace pixelrace
