#pragma once

#include "render/model/fields.hpp"

namespace pixelrace {

inline std::vector<PointId> in_file_order(const Cloud& cloud) {
  std::vector<std::pair<uint64_t, PointId>> ranked;
  for (uint32_t tile = 0; tile < cloud.tiles.size(); ++tile) {
    for (uint32_t index = 0; index < cloud.tile(tile).size(); ++index)
      ranked.emplace_back(cloud.rank({tile, index}), PointId{tile, index});
  }
  std::sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<PointId> points;
  points.reserve(ranked.size());
  for (const auto& [rank, point] : ranked) points.push_back(point);
  return points;
}

/// All that the tiles hold, in the order of the files and about the first site's origin.
inline PointCloud unpacked(const Cloud& cloud) {
  const std::vector<PointId> ids = in_file_order(cloud);
  PointCloud whole{CloudFacts(cloud), BigArray<Point>(ids.size())};
  if (!ids.empty()) {
    whole.origin = cloud.sites[0].origin;
    whole.scale = cloud.sites[0].scale;
  }
  whole.remainders = BigArray<Float3>(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    const Tile& tile = cloud.tile(ids[i].tile);
    whole.points[i] = tile.unpainted().point(ids[i].index);
    whole.remainders[i] = {};
    if (whole.position(i) != cloud.position(ids[i]))
      set_local(whole, i, (cloud.position(ids[i]) - whole.origin) / whole.scale);
  }
  if (std::all_of(whole.remainders.begin(), whole.remainders.end(),
                  [](Float3 lost) { return lost == Float3{}; }))
    whole.remainders = BigArray<Float3>();
  const std::vector<std::vector<double>> values = values_at(cloud, ids, cloud.fields);
  for (size_t field = 0; field < cloud.fields.size(); ++field) {
    BigArray<double> column(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) column[i] = values[i][field];
    whole.attributes.push_back({cloud.fields[field], std::move(column)});
  }
  return whole;
}

}  // namespace pixelrace
