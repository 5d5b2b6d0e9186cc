#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/loading/totals.hpp"
#include "app/state/model_source.hpp"
#include "render/core/colour_maps.hpp"

namespace pixelrace {
namespace {

Json mean_colour(const Summary& cloud, const std::array<uint64_t, 3>& sums) {
  if (!cloud.has_colour || cloud.size() == 0) return {};
  Json mean = Json::array();
  for (const uint64_t sum : sums)
    mean.push_back(static_cast<double>(sum) / static_cast<double>(cloud.size()));
  return mean;
}

std::string list_text(const Json& list, int digits) {
  std::string text;
  for (const Json& item : list) {
    text += (text.empty() ? "" : ", ") +
            (item.is_string() ? item.get<std::string>() : fmt::format("{:.{}g}", item.get<double>(), digits));
  }
  return text.empty() ? "none" : text;
}

Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

void add_system_keys(const Summary& cloud, Json& json) {
  const CoordinateSystem& crs = cloud.crs;
  const auto name_of = [](const std::optional<Unit>& unit) { return unit ? Json(unit->name) : Json(); };
  json["crs"] = unless_empty(crs.name.empty() ? crs.code : crs.name);
  json["crs_code"] = unless_empty(crs.code);
  json["unit"] = cloud.geographic ? Json("degree") : name_of(crs.horizontal);
  json["vertical_unit"] = name_of(crs.vertical);
}

Json corner(const Summary& cloud, const glm::dvec3& place) {
  return cloud.size() == 0 ? Json() : Json{place.x, place.y, place.z};
}

std::optional<Unit> area_unit(const Summary& cloud) {
  return cloud.geographic ? metre() : cloud.crs.horizontal;
}

double density_of(const Totals& totals) { return static_cast<double>(totals.summary.size()) / totals.area; }

void add_survey_keys(const Totals& totals, Json& json) {
  const std::optional<Unit> unit = area_unit(totals.summary);
  const bool has_area = totals.area > 0;
  json["area"] = has_area ? Json(totals.area) : Json();
  json["area_unit"] = has_area && unit ? Json(unit->name) : Json();
  json["density"] = has_area ? Json(density_of(totals)) : Json();
  json["density_per_m2"] =
      has_area && unit ? Json(density_of(totals) / (unit->metres * unit->metres)) : Json();
  json["classes"] = totals.summary.has_field("classification") ? Json::array() : Json();
  for (const auto& [code, count] : totals.classes) {
    const char* name = class_name(code);
    json["classes"].push_back(
        {{"class", code}, {"name", name != nullptr ? Json(name) : Json()}, {"points", count}});
  }
}

/// An estimate has three digits, and no exponent unless it is tiny or vast.
std::string estimate_text(double value) {
  return fmt::format("{}", *number_in<double>(fmt::format("{:.3g}", value)));
}

std::string square_unit(const Summary& cloud) {
  const std::optional<Unit> unit = area_unit(cloud);
  return (unit ? printable(symbol_of(*unit)) : "unit") + "²";
}

std::string density_text(const Totals& totals) {
  if (totals.area == 0) return "unknown";
  return fmt::format("{} per {}", estimate_text(density_of(totals)), square_unit(totals.summary));
}

void print_density(const Totals& totals, const Json& in_metres) {
  const bool is_metric = area_unit(totals.summary) == metre();
  fmt::print(
      "area        {}\ndensity     {}{}\n",
      totals.area == 0 ? "unknown" : estimate_text(totals.area) + " " + square_unit(totals.summary),
      density_text(totals),
      in_metres.is_null() || is_metric ? "" : ", or " + estimate_text(in_metres.get<double>()) + " per m²");
}

using TableRow = std::vector<std::string>;

/// The first row holds the headings. The first column holds names, and the others numbers.
void print_table(const std::vector<TableRow>& rows) {
  const auto begins_a_letter = [](char byte) { return (byte & 0xC0) != 0x80; };
  std::vector<std::ptrdiff_t> widths(rows[0].size());
  for (const TableRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::ranges::count_if(row[i], begins_a_letter));
  }
  fmt::print("\n");
  for (const TableRow& row : rows) {
    fmt::print("{:<{}}", row[0], widths[0]);
    for (size_t i = 1; i < row.size(); ++i) fmt::print("  {:>{}}", row[i], widths[i]);
    fmt::print("\n");
  }
}

void print_classes(const Totals& totals) {
  std::vector<TableRow> rows{{"class", "points", "share"}};
  for (const auto& [code, count] : totals.classes) {
    const char* name = class_name(code);
    const double share = static_cast<double>(count) / static_cast<double>(totals.summary.size());
    rows.push_back({fmt::format("{:<3} {}", code, name != nullptr ? name : ""), std::to_string(count),
                    fmt::format("{:.1f}%", 100 * share)});
  }
  print_table(rows);
}

void print_tiles(const ScanTotals& totals) {
  std::vector<TableRow> rows{
      {"tile", "points", "density", "min x", "min y", "min z", "max x", "max y", "max z"}};
  for (const auto& [layer, file] : totals.layers) {
    const Summary& cloud = file.summary;
    TableRow row{printable(layer.label + (layer.scan_name.empty() ? "" : ", " + layer.scan_name)),
                 std::to_string(cloud.size()), density_text(file)};
    for (const glm::dvec3& place : {cloud.min, cloud.max}) {
      // Seven decimals of a degree are about a centimetre.
      for (int axis = 0; axis < 3 && cloud.size() > 0; ++axis)
        row.push_back(fmt::format("{:.{}f}", place[axis], cloud.geographic && axis < 2 ? 7 : 3));
    }
    rows.push_back(std::move(row));
  }
  print_table(rows);
}

}  // namespace

void run_info(const Invocation& invocation) {
  const ScanTotals totals = with_progress(
      [&](Progress& progress) { return total_up(load_request_for(invocation.scene), progress); });
  const Summary& cloud = totals.summary;
  for (const std::string& warning : cloud.warnings) print_message(warning);
  Json info{{"format", cloud.format},          {"points", cloud.size()},
            {"skipped", cloud.skipped},        {"min", corner(cloud, cloud.min)},
            {"max", corner(cloud, cloud.max)}, {"mean_rgb", mean_colour(cloud, totals.colour_sums)},
            {"attributes", cloud.fields},      {"warnings", cloud.warnings}};
  info["partial"] = cloud.is_partial;
  add_system_keys(cloud, info);
  add_survey_keys(totals, info);
  Json layers = Json::array();
  for (const auto& [layer, file] : totals.layers) {
    layers.push_back({{"name", layer.label},
                      {"scan", unless_empty(layer.scan_name)},
                      {"points", file.summary.points},
                      {"min", corner(file.summary, file.summary.min)},
                      {"max", corner(file.summary, file.summary.max)}});
    add_system_keys(file.summary, layers.back());
    add_survey_keys(file, layers.back());
  }
  info["layers"] = std::move(layers);
  if (invocation.json) return print_json(info);
  fmt::print(
      "format      {}\npoints      {}\nskipped     {}\nmin         {}\nmax         {}\nmean_rgb    "
      "{}\nattributes  {}\n",
      cloud.format, cloud.size(), cloud.skipped, list_text(info["min"], 13), list_text(info["max"], 13),
      list_text(info["mean_rgb"], 5), list_text(info["attributes"], 0));
  const CoordinateSystem& crs = cloud.crs;
  const Json &unit = info["unit"], &vertical = info["vertical_unit"];
  fmt::print(
      "crs         {}\nunit        {}{}\n", printable(crs.title().empty() ? "none" : crs.title()),
      printable(unit.is_null() ? "unknown" : unit.get<std::string>()),
      vertical.is_null() || vertical == unit ? "" : printable(", and z in " + vertical.get<std::string>()));
  print_density(totals, info["density_per_m2"]);
  if (!totals.classes.empty()) print_classes(totals);
  if (totals.layers.size() > 1) print_tiles(totals);
}

}  // namespace pixelrace
