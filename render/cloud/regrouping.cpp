#include "render/cloud/regrouping.hpp"

#include <glm/glm.hpp>

#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "render/core/sampling.hpp"

namespace pixelrace {
namespace {

bool meets(const SpaceRegion& region, const glm::dvec3& low, const glm::dvec3& high) {
  return glm::all(glm::lessThanEqual(region.low, high)) && glm::all(glm::lessThanEqual(low, region.high));
}
bool meets(const SpaceRegion& region, const Box& box) {
  return meets(region, widened(box.centre) - widened(box.half), widened(box.centre) + widened(box.half));
}
bool meets(const SpaceRegion& region, const Tile& tile) {
  return meets(region, widened(tile.site.low), widened(tile.site.high));
}
bool meets(const SpaceRegion& region, const Leaf& leaf, Float3 step) {
  const glm::dvec3 extent = 2.0 * glm::dvec3(leaf.half_extent(0), leaf.half_extent(1), leaf.half_extent(2));
  return meets(region, widened(leaf.corner), widened(leaf.corner) + extent * widened(step));
}

size_t points_in(const std::vector<TilePtr>& tiles) {
  size_t points = 0;
  for (const TilePtr& tile : tiles) points += tile->size();
  return points;
}

struct Probe {
  glm::dvec3 place;
  const Tile* tile;
};

std::vector<Probe> probes_of(const std::vector<TilePtr>& tiles, size_t count) {
  std::vector<Probe> probes;
  auto tile = tiles.begin();
  size_t first = 0;
  for (const size_t index : sample_indices(points_in(tiles), count)) {
    while (index >= first + (*tile)->size()) first += (*tile++)->size();
    probes.push_back(
        {widened((*tile)->unpainted().clusters.seeds[(index - first) / kLeafPoints]), tile->get()});
  }
  return probes;
}

void cut_region(const SpaceRegion& region, std::span<Probe> probes, size_t count, const glm::dvec3& scale,
                std::vector<SpaceRegion>& regions) {
  if (count == 1) return regions.push_back(region);
  const auto ranked = [&](int axis, size_t rank) {
    std::ranges::nth_element(probes, probes.begin() + static_cast<std::ptrdiff_t>(rank), {},
                             [axis](const Probe& probe) { return probe.place[axis]; });
    return probes[rank].place[axis];
  };
  const size_t trim = probes.size() / 16, split = probes.size() * (count / 2) / count;
  glm::dvec3 size;
  for (int axis = 0; axis < 3; ++axis)
    size[axis] = (ranked(axis, probes.size() - 1 - trim) - ranked(axis, trim)) * scale[axis];
  const int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
  SpaceRegion below = region, above = region;
  below.high[axis] = above.low[axis] = glm::clamp(ranked(axis, split), region.low[axis], region.high[axis]);
  cut_region(below, probes.first(split), count / 2, scale, regions);
  cut_region(above, probes.subspan(split), count - count / 2, scale, regions);
}

void gather_tile(const Tile& tile, const SpaceRegion& region, Gathered& found) {
  const PaintedTile packed = tile.unpainted();
  for (size_t index = 0; index < tile.layout.group_count(); ++index) {
    const Group& group = packed.clusters.groups[index];
    if (!meets(region, group.box)) continue;
    for (size_t leaf = index * kGroupLeaves; leaf < (index + 1) * kGroupLeaves; ++leaf) {
      if (!meets(region, packed.clusters.leaves[leaf], group.step)) continue;
      for (size_t i = leaf * kLeafPoints; i < std::min((leaf + 1) * kLeafPoints, tile.size()); ++i) {
        const Point point = packed.point(i);
        const glm::dvec3 p = widened(point);
        if (glm::any(glm::lessThan(p, region.low)) || glm::any(glm::greaterThanEqual(p, region.high)))
          continue;
        found.points.push_back(point), found.rows.push_back(tile.row(i));
      }
    }
  }
}

}  // namespace

bool overlap(const std::vector<TilePtr>& tiles) {
  const std::vector<Probe> probes = probes_of(tiles, 256);
  std::atomic<size_t> others = 0;
  parallel_each(tiles.size(), 1, [&](size_t index) {
    const Tile& tile = *tiles[index];
    const std::span groups(tile.unpainted().clusters.groups, tile.layout.group_count());
    for (const Probe& probe : probes) {
      const SpaceRegion spot{probe.place, probe.place};
      if (probe.tile != &tile && meets(spot, tile) &&
          std::ranges::any_of(groups, [&](const Group& group) { return meets(spot, group.box); }))
        ++others;
    }
  });
  return 5 * others > 4 * probes.size();
}

std::vector<SpaceRegion> plan_regions(const std::vector<TilePtr>& tiles, size_t points_each) {
  constexpr size_t kProbesEach = 512;
  const size_t count = blocks_for(points_in(tiles), points_each);
  std::vector<Probe> probes = probes_of(tiles, count * kProbesEach);
  std::vector<SpaceRegion> regions;
  cut_region({}, probes, count, tiles[0]->site.scale, regions);
  return regions;
}

Gathered gather_region(const std::vector<TilePtr>& tiles, const SpaceRegion& region) {
  std::vector<Gathered> parts(tiles.size());
  parallel_each(tiles.size(), 1, [&](size_t index) {
    if (meets(region, *tiles[index])) vectorised([&] { gather_tile(*tiles[index], region, parts[index]); });
  });
  std::vector<size_t> starts{0};
  for (const Gathered& part : parts) starts.push_back(starts.back() + part.points.size());
  Gathered all{BigArray<Point>(starts.back()), BigArray<uint32_t>(starts.back())};
  parallel_each(parts.size(), 1, [&](size_t index) {
    const Gathered part = std::move(parts[index]);
    std::ranges::copy(part.points, all.points.data() + starts[index]);
    std::ranges::copy(part.rows, all.rows.data() + starts[index]);
  });
  return all;
}

}  // namespace pixelrace
