#include <fmt/format.h>

#include <array>
#include <map>
#include <vector>

#include "app/io/crs/encodings.hpp"
#include "app/io/records/scalar.hpp"

namespace pixelrace {
namespace {

enum GeoKey : uint16_t {
  kModelKey = 1024,
  kCitationKey = 1026,
  kGeodeticKey = 2048,
  kGeodeticCitationKey = 2049,
  kGeodeticUnitKey = 2052,
  kGeodeticUnitSizeKey = 2053,
  kProjectedKey = 3072,
  kProjectedCitationKey = 3073,
  kProjectedUnitKey = 3076,
  kProjectedUnitSizeKey = 3077,
  kVerticalKey = 4096,
  kVerticalCitationKey = 4097,
  kVerticalUnitKey = 4099
};
constexpr uint16_t kProjectedModel = 1, kGeographicModel = 2, kEarthCentredModel = 3, kUserDefined = 32767;
constexpr uint16_t kDoublesTag = 34736, kTextTag = 34737;

/// A value of one short lies in the entry, and any other in the tag that it names.
struct GeoKeyEntry {
  uint16_t key = 0, tag = 0, count = 1, value = 0;
};

class GeoKeyReader {
 public:
  explicit GeoKeyReader(const GeoKeys& keys) : keys_(keys) {
    for (size_t at = sizeof(GeoKeyEntry); at + sizeof(GeoKeyEntry) <= keys.directory.size();
         at += sizeof(GeoKeyEntry)) {
      const auto [key, tag, count, value] = load<std::array<uint16_t, 4>>(&keys.directory[at]);
      entries_.emplace(key, GeoKeyEntry{key, tag, count, value});
    }
  }

  /// 0 if it is missing.
  int number(GeoKey key) const {
    const GeoKeyEntry* entry = find(key, 0);
    return entry == nullptr ? 0 : entry->value;
  }

  /// Up to its first bar: it may be a list, such as "GCS Name = NAD83|Primem = Greenwich|".
  std::string_view citation(GeoKey key) const {
    const GeoKeyEntry* entry = find(key, kTextTag);
    if (entry == nullptr || entry->value >= keys_.text.size()) return {};
    const std::string_view text = std::string_view(keys_.text).substr(entry->value, entry->count);
    return text.substr(0, text.find_first_of(std::string_view("|\0", 2)));
  }

  std::string name(GeoKey key) const {
    std::string_view text = citation(key);
    if (const size_t at = text.find("Name = "); at != std::string_view::npos) text.remove_prefix(at + 7);
    return text.find(" = ") == std::string_view::npos ? tidy_system_name(text) : "";
  }

  std::optional<Unit> unit(GeoKey key, GeoKey size_key) const {
    if (auto known = epsg_unit(number(key))) return known;
    const GeoKeyEntry* entry = find(size_key, kDoublesTag);
    if (entry == nullptr || entry->value >= keys_.doubles.size() / sizeof(double)) return std::nullopt;
    return unit_measuring(load<double>(&keys_.doubles[entry->value * sizeof(double)]));
  }

 private:
  const GeoKeyEntry* find(GeoKey key, uint16_t tag) const {
    const auto found = entries_.find(key);
    return found == entries_.end() || found->second.tag != tag ? nullptr : &found->second;
  }

  const GeoKeys& keys_;
  std::map<uint16_t, GeoKeyEntry> entries_;
};

SystemParts horizontal_parts(const GeoKeyReader& keys) {
  const int model = keys.number(kModelKey), projected = keys.number(kProjectedKey);
  const bool is_geodetic = model == kGeographicModel || model == kEarthCentredModel ||
                           (model == 0 && projected == 0 && keys.number(kGeodeticKey) != 0);
  const int code = is_geodetic ? keys.number(kGeodeticKey) : projected;
  SystemParts parts = parts_of_epsg_code(code);
  if (model == kEarthCentredModel && parts.geographic == true) parts = {};  // The code names only its datum.
  SystemPart& part = parts.horizontal;
  if (!epsg_system(code) && code > 0 && code < kUserDefined) part.code = fmt::format("EPSG:{}", code);
  if (!parts.geographic && (model != 0 || code != 0))
    parts.geographic = is_geodetic && model != kEarthCentredModel;
  if (parts.geographic != true) {
    const auto unit = is_geodetic ? keys.unit(kGeodeticUnitKey, kGeodeticUnitSizeKey)
                                  : keys.unit(kProjectedUnitKey, kProjectedUnitSizeKey);
    if (unit || is_geodetic) part.unit = unit.value_or(metre());
  }
  for (const GeoKey key : {is_geodetic ? kGeodeticCitationKey : kProjectedCitationKey, kCitationKey}) {
    if (part.name.empty()) part.name = keys.name(key);
  }
  return parts;
}

}  // namespace

SystemParts parts_of_geo_keys(const GeoKeys& keys) {
  const GeoKeyReader reader(keys);
  SystemParts parts = horizontal_parts(reader);
  // GeoTIFF 1.0 gave this key numbers of its own, which EPSG has since used for other things.
  const auto vertical = epsg_system(reader.number(kVerticalKey));
  if (vertical && vertical->kind == SystemKind::kVertical)
    parts.vertical = parts_of_epsg_code(vertical->code).vertical;
  if (parts.vertical.name.empty()) parts.vertical.name = reader.name(kVerticalCitationKey);
  if (const auto unit = epsg_unit(reader.number(kVerticalUnitKey))) parts.vertical.unit = unit;
  constexpr std::string_view kBeforeWkt = "ESRI PE String = ";
  if (const std::string_view text = reader.citation(kProjectedCitationKey); text.starts_with(kBeforeWkt))
    parts.fill_from(parts_of_wkt(text.substr(kBeforeWkt.size())));
  return parts;
}

GeoKeys geo_keys_for(const StatedSystem& crs) {
  GeoKeys keys;
  std::vector<GeoKeyEntry> entries;
  const auto add = [&](GeoKey key, std::optional<int> value) {
    entries.push_back(
        {key, 0, 1, static_cast<uint16_t>(std::min<int>(value.value_or(kUserDefined), kUserDefined))});
  };
  const size_t plus = std::min(crs.code.find('+'), crs.code.size());
  const std::optional<int> code = epsg_number_in(crs.code.substr(0, plus));
  const auto system = epsg_system(code.value_or(0));
  const SystemKind kind = system                   ? system->kind
                          : crs.geographic == true ? SystemKind::kGeographic
                          : code                   ? SystemKind::kProjected
                                                   : SystemKind::kLocal;
  add(kModelKey, kind == SystemKind::kProjected      ? kProjectedModel
                 : kind == SystemKind::kGeographic   ? kGeographicModel
                 : kind == SystemKind::kEarthCentred ? kEarthCentredModel
                                                     : kUserDefined);
  if (!crs.name.empty()) {
    keys.text = crs.name + '|';
    entries.push_back({kCitationKey, kTextTag, static_cast<uint16_t>(keys.text.size())});
    keys.text += '\0';
  }
  if (kind == SystemKind::kGeographic || kind == SystemKind::kEarthCentred) {
    add(kGeodeticKey, code);
  } else {
    if (kind == SystemKind::kProjected) add(kProjectedKey, code);
    if (crs.horizontal) add(kProjectedUnitKey, epsg_code_of(*crs.horizontal));
    if (crs.horizontal && !epsg_code_of(*crs.horizontal)) {
      entries.push_back({kProjectedUnitSizeKey, kDoublesTag});
      keys.doubles.resize(sizeof(double));
      store(keys.doubles.data(), crs.horizontal->metres);
    }
  }
  if (kind == SystemKind::kVertical) add(kVerticalKey, code);
  if (code && plus < crs.code.size()) add(kVerticalKey, epsg_number_in("EPSG:" + crs.code.substr(plus + 1)));
  if (crs.vertical) add(kVerticalUnitKey, epsg_code_of(*crs.vertical));

  // The directory begins with its version, 1.1.0, and its count.
  entries.insert(entries.begin(), {1, 1, 0, static_cast<uint16_t>(entries.size())});
  keys.directory.assign(reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(GeoKeyEntry));
  return keys;
}

}  // namespace pixelrace
