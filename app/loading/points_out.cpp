#include "app/loading/load_cloud.hpp"

#include <fmt/format.h>

#include "app/io/crs/encodings.hpp"
#include "app/loading/inputs.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

/// In the units that the user has named. A part of the files' system that is in another unit is left out.
StatedSystem system_of(const Model& model) {
  const Cloud& cloud = *model.cloud;
  const Survey& survey = model.survey;
  StatedSystem system{cloud.crs};
  if (system.vertical && system.vertical != survey.vertical_unit) system = {horizontal_part(system)};
  // A system that has no code is defined only by its WKT, whose horizontal part still holds.
  for (const LayerPtr& layer : cloud.layers) {
    if (system.wkt.empty() && !system.title().empty()) system.wkt = horizontal_wkt(layer->summary.crs.wkt);
  }
  if (cloud.geographic) {
    system.geographic = true;
  } else if (system.horizontal != survey.unit) {
    if (system.horizontal || coordinate_system_from(system.code).geographic == true) system = {};
    system.horizontal = survey.unit;
  }
  if (survey.vertical_unit != survey.unit) system.vertical = survey.vertical_unit;
  return system;
}

}  // namespace

WrittenPoints write_shown_points(const LoadRequest& request, const Model& model, const Destination& to,
                                 Progress& progress) {
  const Cloud& cloud = *model.cloud;
  Inputs inputs(request, progress);
  std::vector<PointsOrigin> origins;
  if (!inputs.are_files()) origins.push_back({.pieces = inputs.other_pieces()});
  for (size_t file = 0; file < inputs.fingerprints().size(); ++file) {
    if (inputs.fingerprints()[file] == cloud.fingerprints.at(file)) continue;
    throw Error(fmt::format("{}: the file has changed since it was opened; open it again to write its points",
                            (file < request.inputs.size() ? request.inputs[file] : request.depth).string()));
  }

  std::vector<bool> has_shown(cloud.layers.size());
  for (size_t tile = 0; tile < cloud.tiles.size(); ++tile) {
    if (model.shown.tiles[tile].count > 0) has_shown[cloud.tiles[tile].layer] = true;
  }
  for (size_t index = 0, layer = 0; inputs.are_files() && index < inputs.size() && layer < has_shown.size();
       ++index) {
    const LayerName &name = inputs.name(index), &loaded = cloud.names[layer];
    if (name.input != loaded.input || name.scan != loaded.scan) continue;  // it did not open
    // Even a file of no points takes its form from a source.
    if (has_shown[layer++] || (model.shown.count == 0 && origins.empty()))
      origins.push_back({[&inputs, index] { return inputs.open(index); }, inputs.most_points_of(index)});
  }
  const auto choose = [&](const PointCloud& batch, std::span<uint8_t> keeps) {
    if (model.shown.count == 0) std::ranges::fill(keeps, 0);
    apply(model.rules, batch, keeps);
  };
  return write_points(to, origins, model.shown.count < cloud.size() ? choose : PointChooser(),
                      system_of(model), progress);
}

}  // namespace pixelrace
