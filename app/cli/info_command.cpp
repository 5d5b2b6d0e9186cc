#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/loading/census.hpp"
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

}  // namespace

void run_info(const Invocation& invocation) {
  const Census census = with_progress(
      [&](Progress& progress) { return take_census(load_request_for(invocation.scene), progress); });
  const Summary& cloud = census.summary;
  for (const std::string& warning : cloud.warnings) print_message(warning);
  const auto corner = [&](const glm::dvec3& p) { return cloud.size() == 0 ? Json() : Json{p.x, p.y, p.z}; };
  Json info{{"format", cloud.format},     {"points", cloud.size()},
            {"skipped", cloud.skipped},   {"min", corner(cloud.min)},
            {"max", corner(cloud.max)},   {"mean_rgb", mean_colour(cloud, census.colour_sums)},
            {"attributes", cloud.fields}, {"warnings", cloud.warnings}};
  if (invocation.json) return print_json(info);
  fmt::print(
      "format      {}\npoints      {}\nskipped     {}\nmin         {}\nmax         {}\nmean_rgb    "
      "{}\nattributes  {}\n",
      cloud.format, cloud.size(), cloud.skipped, list_text(info["min"], 13), list_text(info["max"], 13),
      list_text(info["mean_rgb"], 5), list_text(info["attributes"], 0));
}

}  // namespace pixelrace
