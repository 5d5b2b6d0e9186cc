#include "app/io/writing/las_grid.hpp"

namespace pixelrace {
namespace {

struct AxisGrid {
  double scale = 1, offset = 0;

  bool reaches(double min, double max) const {
    return std::max(std::abs(min - offset), std::abs(max - offset)) <= std::abs(scale) * (INT32_MAX - 1);
  }
  bool is_a_step(double coordinate) const {
    return std::abs(std::remainder(coordinate - offset, scale)) <=
           4 * DBL_EPSILON * std::max(std::abs(coordinate), std::abs(offset));
  }
  bool operator==(const AxisGrid&) const = default;
};

/// The finest of the sources' grids, if the others lie on it.
std::optional<AxisGrid> shared_grid(std::span<const RecordSource> sources, int axis, double min, double max) {
  std::vector<AxisGrid> grids;
  for (const RecordSource& source : sources) {
    if (!source.layout.grid) return std::nullopt;
    grids.push_back({source.layout.grid->scale[axis], source.layout.grid->offset[axis]});
  }
  if (grids.empty()) return std::nullopt;
  AxisGrid finest = std::ranges::min(grids, {}, [](const AxisGrid& grid) { return std::abs(grid.scale); });
  if (std::ranges::count(grids, finest) == std::ssize(grids)) return finest;
  for (const AxisGrid& grid : grids) {
    if (!finest.is_a_step(grid.offset) || !AxisGrid{finest.scale}.is_a_step(grid.scale)) return std::nullopt;
  }
  if (!finest.reaches(min, max))
    finest.offset += std::rint(((min + max) / 2 - finest.offset) / finest.scale) * finest.scale;
  return finest.reaches(min, max) ? std::optional(finest) : std::nullopt;
}

AxisGrid decimal_grid(int decimals, double min, double max) {
  for (;; --decimals) {
    const double scale = decimals >= 0 ? 1 / std::pow(10.0, decimals) : std::pow(10.0, -decimals);
    const double middle = (min + max) / 2;
    for (const double offset : {0.0, std::rint(middle), std::rint(middle / scale) * scale}) {
      if (const AxisGrid grid{scale, offset}; grid.is_a_step(0) && grid.reaches(min, max)) return grid;
    }
  }
}

}  // namespace

Grid choose_grid(std::span<const RecordSource> sources, bool geographic) {
  // About a millimetre, or a centimetre in degrees, leaves room for later work on the file.
  glm::ivec3 decimals = geographic ? glm::ivec3(7, 7, 3) : glm::ivec3(3);
  Bounds bounds;
  for (const RecordSource& source : sources) {
    bounds.include(source.found.bounds);
    decimals = glm::max(decimals, source.found.decimals);
  }
  if (bounds.min.x > bounds.max.x) bounds = {glm::dvec3(0), glm::dvec3(0)};
  // Steps that are far finer across than up would be taken for degrees.
  if (!geographic) decimals = glm::ivec3(std::max({decimals.x, decimals.y, decimals.z}));
  Grid grid;
  for (int axis = 0; axis < 3; ++axis) {
    const double min = bounds.min[axis], max = bounds.max[axis];
    const AxisGrid chosen =
        shared_grid(sources, axis, min, max).value_or(decimal_grid(decimals[axis], min, max));
    grid.scale[axis] = chosen.scale;
    grid.offset[axis] = chosen.offset;
  }
  return grid;
}

}  // namespace pixelrace
