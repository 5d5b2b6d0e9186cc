#include "app/io/crs/parts.hpp"

#include <fmt/format.h>

#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

void fill_part(SystemPart& part, const SystemPart& other) {
  if (part.unit && other.unit && part.unit != other.unit && part.code != other.code) return;
  if (part.name.empty() && (part.code.empty() || part.code == other.code)) part.name = other.name;
  if (part.code.empty()) part.code = other.code;
  if (!part.unit) part.unit = other.unit;
}

}  // namespace

void SystemParts::fill_from(const SystemParts& other) {
  fill_part(vertical, other.vertical);
  if (geographic && other.geographic && geographic != other.geographic) return;
  if (!geographic) geographic = other.geographic;
  fill_part(horizontal, other.horizontal);
  if (wkt.empty() && !are_different(joined(), other.joined())) wkt = other.wkt;
}

StatedSystem SystemParts::joined() const {
  StatedSystem system{{horizontal.name, horizontal.code, wkt, horizontal.unit, vertical.unit}, geographic};
  if (!vertical.name.empty()) system.name += (system.name.empty() ? "" : " + ") + vertical.name;
  if (!geographic && system.code.empty()) {
    system.code = vertical.code;
  } else if (!system.code.empty() && !vertical.code.empty()) {
    const auto number = epsg_number_in(system.code) ? epsg_number_in(vertical.code) : std::nullopt;
    system.code += "+" + (number ? std::to_string(*number) : vertical.code);
  }
  return system;
}

SystemParts parts_of_epsg_code(int code) {
  const std::optional<EpsgSystem> system = epsg_system(code);
  if (!system) return {};
  if (system->kind == SystemKind::kCompound) {
    SystemParts parts = parts_of_epsg_code(system->horizontal);
    parts.vertical = parts_of_epsg_code(system->vertical).vertical;
    return parts;
  }
  SystemParts parts{{.unit = epsg_unit(system->horizontal)}, {.unit = epsg_unit(system->vertical)}};
  SystemPart& named = system->kind == SystemKind::kVertical ? parts.vertical : parts.horizontal;
  named.name = system->name;
  named.code = fmt::format("EPSG:{}", code);
  if (system->kind != SystemKind::kVertical) parts.geographic = system->kind == SystemKind::kGeographic;
  return parts;
}

std::optional<int> epsg_number_in(std::string_view code) {
  if (lower_case(code.substr(0, 5)) != "epsg:") return std::nullopt;
  const std::optional<uint64_t> number = number_in<uint64_t>(trimmed(code.substr(5), " :"));
  return number && *number > 0 && *number <= INT32_MAX ? std::optional<int>(*number) : std::nullopt;
}

std::string tidy_system_name(std::string_view name) {
  constexpr size_t kLongestName = 200;
  std::string tidy = valid_utf8(name.substr(0, kLongestName));
  std::ranges::replace_if(
      tidy, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  const std::string plain = lower_case(trimmed(tidy));
  return plain == "unnamed" || plain == "unknown" ? "" : std::string(trimmed(tidy));
}

}  // namespace pixelrace
