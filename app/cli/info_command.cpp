#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/loading/totals.hpp"
#include "app/state/model_source.hpp"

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

}  // namespace

void run_info(const Invocation& invocation) {
  const ScanTotals totals = with_progress(
      [&](Progress& progress) { return total_up(load_request_for(invocation.scene), progress); });
  const Summary& cloud = totals.summary;
  for (const std::string& warning : cloud.warnings) print_message(warning);
  const auto corner = [&](const glm::dvec3& p) { return cloud.size() == 0 ? Json() : Json{p.x, p.y, p.z}; };
  Json info{{"format", cloud.format},     {"points", cloud.size()},
            {"skipped", cloud.skipped},   {"min", corner(cloud.min)},
            {"max", corner(cloud.max)},   {"mean_rgb", mean_colour(cloud, totals.colour_sums)},
            {"attributes", cloud.fields}, {"warnings", cloud.warnings}};
  info["partial"] = cloud.is_partial;
  add_system_keys(cloud, info);
  Json layers = Json::array();
  for (const auto& [layer, file] : totals.layers) {
    layers.push_back(
        {{"name", layer.label}, {"scan", unless_empty(layer.scan_name)}, {"points", file.points}});
    add_system_keys(file, layers.back());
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
  for (size_t i = 0; totals.layers.size() > 1 && i < totals.layers.size(); ++i) {
    const auto& [layer, file] = totals.layers[i];
    fmt::print("layer       {}: {} points\n",
               printable(layer.label + (layer.scan_name.empty() ? "" : ", " + layer.scan_name)), file.points);
  }
}

}  // namespace pixelrace
