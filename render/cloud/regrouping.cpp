#include "render/cloud/regrouping.hpp"

#include <bit>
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
  const int axis = largest_axis(size);
  SpaceRegion below = region, above = region;
  below.high[axis] = above.low[axis] = glm::clamp(ranked(axis, split), region.low[axis], region.high[axis]);
  cut_region(below, probes.first(split), count / 2, scale, regions);
  cut_region(above, probes.subspan(split), count - count / 2, scale, regions);
}

/// A leaf, and a bit for each of its points that lies in a region.
struct LeafPoints {
  size_t leaf;
  uint64_t points;
};

std::vector<LeafPoints> find_in(const Tile& tile, const SpaceRegion& region) {
  const ClusterArrays packed = tile.unpainted().clusters;
  std::vector<LeafPoints> found;
  std::array<Float3, kLeafPoints> places;
  for (size_t index = 0; index < tile.layout.group_count(); ++index) {
    const Group& group = packed.groups[index];
    if (!meets(region, group.box)) continue;
    for (size_t leaf = index * kGroupLeaves; leaf < (index + 1) * kGroupLeaves; ++leaf) {
      if (!meets(region, packed.leaves[leaf], group.step)) continue;
      packed.read_positions(leaf * kLeafPoints, kLeafPoints, places.data());
      uint64_t points = 0;
      for (size_t i = 0; i < kLeafPoints && leaf * kLeafPoints + i < tile.size(); ++i) {
        const glm::dvec3 p = widened(places[i]);
        const bool is_inside =
            glm::all(glm::greaterThanEqual(p, region.low)) && glm::all(glm::lessThan(p, region.high));
        points |= static_cast<uint64_t>(is_inside) << i;
      }
      if (points != 0) found.push_back({leaf, points});
    }
  }
  return found;
}

void unpack(const Tile& tile, const std::vector<LeafPoints>& found, Point* points, uint32_t* rows) {
  const PaintedTile packed = tile.unpainted();
  std::array<Float3, kLeafPoints> places;
  for (const LeafPoints& some : found) {
    packed.clusters.read_positions(some.leaf * kLeafPoints, kLeafPoints, places.data());
    for (uint64_t left = some.points; left != 0; left &= left - 1) {
      const size_t place = std::countr_zero(left), index = some.leaf * kLeafPoints + place;
      const Float3 p = places[place];
      *points++ = {p.x, p.y, p.z, packed.colour(index, p)};
      *rows++ = tile.row(index);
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
  std::vector<std::vector<LeafPoints>> found(tiles.size());
  parallel_each(tiles.size(), 1, [&](size_t index) {
    if (meets(region, *tiles[index])) vectorised([&] { found[index] = find_in(*tiles[index], region); });
  });
  std::vector<size_t> starts{0};
  for (const std::vector<LeafPoints>& of_tile : found) {
    starts.push_back(starts.back());
    for (const LeafPoints& some : of_tile) starts.back() += std::popcount(some.points);
  }
  Gathered all{BigArray<Point>(starts.back()), BigArray<uint32_t>(starts.back())};
  parallel_each(tiles.size(), 1, [&](size_t index) {
    vectorised([&] {
      unpack(*tiles[index], found[index], all.points.data() + starts[index], all.rows.data() + starts[index]);
    });
  });
  return all;
}

}  // namespace pixelrace
