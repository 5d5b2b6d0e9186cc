// The tables are text, and are searched as they lie, so they cost nothing until a file names a system.
#include "app/io/crs/epsg.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

#include "epsg_tables.inc"

template <size_t kSize>
constexpr std::string_view rows_of(const char (&table)[kSize]) {
  return {table, kSize - 1};
}

/// Removes the rows up to the one that holds `text`, and returns that one. Empty if there is none.
std::string_view take_row_with(std::string_view& rows, std::string_view text) {
  const auto* found = static_cast<const char*>(memmem(rows.data(), rows.size(), text.data(), text.size()));
  if (found == nullptr) return {};
  const size_t begin = rows.rfind('\n', found - rows.data()) + 1, end = rows.find('\n', begin);
  const std::string_view row = rows.substr(begin, end - begin);
  rows.remove_prefix(end);
  return row;
}

std::string_view row_of_code(std::string_view rows, int code) {
  return code == 0 ? std::string_view() : take_row_with(rows, fmt::format("\n{}|", code));
}

std::string_view take_cell(std::string_view& row) {
  const std::string_view cell = row.substr(0, row.find('|'));
  row.remove_prefix(std::min(cell.size() + 1, row.size()));
  return cell;
}

int take_code(std::string_view& row) {
  return static_cast<int>(number_in<uint64_t>(take_cell(row)).value_or(0));
}

Unit unit_in_row(std::string_view row) {
  take_cell(row);
  const double metres = parse_numbers(take_cell(row)).value().front();
  return unit_of_size(metres, row);
}

/// Some older feet and yards differ by little more than files round them.
std::string_view row_of_nearest_unit(double metres) {
  std::string_view rows = rows_of(kEpsgUnits), nearest, row;
  for (double least = 1e-8 * metres; !(row = take_row_with(rows, "|")).empty();) {
    const double difference = std::abs(unit_in_row(row).metres - metres);
    if (difference < least) {
      least = difference;
      nearest = row;
    }
  }
  return nearest;
}

}  // namespace

std::optional<EpsgSystem> epsg_system(int code) {
  std::string_view row = row_of_code(rows_of(kEpsgSystems), code);
  if (row.empty()) return std::nullopt;
  return EpsgSystem{take_code(row), SystemKind{take_cell(row)[0]}, take_code(row), take_code(row), row};
}

std::optional<EpsgSystem> epsg_system_named(std::string_view name, SystemKind kind) {
  const std::string last_cell = fmt::format("|{}\n", name);
  for (std::string_view rows : {rows_of(kEpsgSystems), rows_of(kEsriNames)}) {
    for (std::string_view row; !(row = take_row_with(rows, last_cell)).empty();) {
      if (const auto system = epsg_system(take_code(row)); system && system->kind == kind) return system;
    }
  }
  return std::nullopt;
}

std::optional<Unit> epsg_unit(int code) {
  const std::string_view row = row_of_code(rows_of(kEpsgUnits), code);
  return row.empty() ? std::nullopt : std::optional(unit_in_row(row));
}

std::optional<Unit> unit_measuring(double metres, std::string_view name) {
  if (!(metres >= 1e-12 && metres <= 1e12)) return std::nullopt;
  const std::string_view row = row_of_nearest_unit(metres);
  return row.empty() ? unit_of_size(metres, name) : unit_in_row(row);
}

std::optional<int> epsg_code_of(const Unit& unit) {
  std::string_view row = row_of_nearest_unit(unit.metres);
  return row.empty() ? std::nullopt : std::optional(take_code(row));
}

std::string_view epsg_datum_wkt(int code) {
  std::string_view row = row_of_code(rows_of(kWktDatums), code);
  take_cell(row);
  return row;
}

std::optional<EpsgProjection> epsg_projection(int code) {
  std::string_view row = row_of_code(rows_of(kEpsgProjected), code);
  if (row.empty()) return std::nullopt;
  take_cell(row);
  const int base = take_code(row);
  std::string_view projection = row_of_code(rows_of(kWktProjections), take_code(row));
  take_cell(projection);
  return EpsgProjection{base, projection};
}

}  // namespace pixelrace
