#include "render/core/coordinate_system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace pixelrace {
namespace {

struct KnownUnit {
  std::string_view name, symbol;
  double metres = 1;
  /// These are spelled as letters_and_digits gives them.
  std::array<std::string_view, 10> other_names;
};

constexpr size_t kCommonUnitCount = 7;
constexpr std::array<KnownUnit, 10> kKnownUnits{{
    {"metre", "m", 1, {"metres", "meter", "meters"}},
    {"foot",
     "ft",
     0.3048,
     {"feet", "internationalfoot", "internationalfeet", "footinternational", "intlfoot", "intlfeet", "intlft",
      "ftintl", "ift"}},
    {"US survey foot",
     "US ft",
     1200.0 / 3937,
     {"ussurveyfeet", "ussurveyft", "ftus", "footus", "feetus", "usfoot", "usfeet", "surveyfoot",
      "surveyfeet", "sft"}},
    {"millimetre", "mm", 0.001, {"millimetres", "millimeter", "millimeters"}},
    {"centimetre", "cm", 0.01, {"centimetres", "centimeter", "centimeters"}},
    {"kilometre", "km", 1000, {"kilometres", "kilometer", "kilometers"}},
    {"inch", "in", 0.0254, {"inches"}},
    {"yard", "yd", 0.9144, {"yards"}},
    {"decimetre", "dm", 0.1, {"decimetres", "decimeter", "decimeters"}},
    {"Statute mile", "mi", 1609.344, {"mile", "miles", "statutemiles"}},
}};

Unit unit_from(const KnownUnit& known) { return {std::string(known.name), known.metres}; }

/// The result is in lower case. Letters beyond ASCII stay as they are.
std::string letters_and_digits(std::string_view text) {
  std::string plain;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code >= 'A' && code <= 'Z') plain += static_cast<char>(code - 'A' + 'a');
    if ((code >= 'a' && code <= 'z') || (code >= '0' && code <= '9') || code >= 0x80) plain += letter;
  }
  return plain;
}

/// The two feet differ by two parts in a million, and some older feet by less than one.
bool is_same_size(double one, double other) { return std::abs(one - other) <= 1e-7 * one; }

bool units_differ(const std::optional<Unit>& one, const std::optional<Unit>& other) {
  return one && other && !is_same_size(one->metres, other->metres);
}

/// What comes before `plus` and what comes after, each as letters_and_digits.
std::array<std::string, 2> horizontal_and_vertical(std::string_view text, std::string_view plus) {
  const size_t at = text.find(plus);
  return {letters_and_digits(text.substr(0, at)),
          at == std::string_view::npos ? "" : letters_and_digits(text.substr(at))};
}

}  // namespace

std::optional<Unit> unit_named(std::string_view name) {
  const std::string plain = letters_and_digits(name);
  if (plain.empty()) return std::nullopt;
  for (const KnownUnit& known : kKnownUnits) {
    if (plain == letters_and_digits(known.name) || plain == letters_and_digits(known.symbol) ||
        std::ranges::count(known.other_names, plain) > 0) {
      return unit_from(known);
    }
  }
  return std::nullopt;
}

Unit unit_of_size(double metres, std::string_view name) {
  for (const KnownUnit& known : kKnownUnits) {
    if (is_same_size(known.metres, metres)) return unit_from(known);
  }
  const bool needs_name = name.empty() || unit_named(name);
  return {needs_name ? fmt::format("unit of {} m", metres) : std::string(name), metres};
}

std::string symbol_of(const Unit& unit) {
  const auto known = std::ranges::find(kKnownUnits, unit.name, &KnownUnit::name);
  return known == kKnownUnits.end() ? unit.name : std::string(known->symbol);
}

std::span<const Unit> common_units() {
  static const auto kUnits = [] {
    std::array<Unit, kCommonUnitCount> units;
    std::transform(kKnownUnits.begin(), kKnownUnits.begin() + units.size(), units.begin(), unit_from);
    return units;
  }();
  return kUnits;
}

CoordinateSystem horizontal_part(const CoordinateSystem& crs) {
  return {.name = crs.name.substr(0, crs.name.find(" + ")),
          .code = crs.code.substr(0, crs.code.find('+')),
          .horizontal = crs.horizontal};
}

bool are_different(const CoordinateSystem& one, const CoordinateSystem& other) {
  if (units_differ(one.horizontal, other.horizontal) || units_differ(one.unit_of_z(), other.unit_of_z()))
    return true;
  const std::array codes{horizontal_and_vertical(one.code, "+"), horizontal_and_vertical(other.code, "+")};
  const std::array names{horizontal_and_vertical(one.name, " + "),
                         horizontal_and_vertical(other.name, " + ")};
  for (const size_t part : {0, 1}) {
    const auto& known = codes[0][part].empty() || codes[1][part].empty() ? names : codes;
    if (!known[0][part].empty() && !known[1][part].empty() && known[0][part] != known[1][part]) return true;
  }
  return false;
}

}  // namespace pixelrace
