#include "render/cloud/tiler.hpp"

#include <tbb/parallel_reduce.h>

#include "cuda/base/error.hpp"
#include "cuda/base/parallel.hpp"
#include "cuda/device/gpu.hpp"
#include "render/cloud/packing.hpp"
#include "render/cloud/sites.hpp"

namespace pixelrace {
namespace {

/// The host packs fewer than this in the time that a GPU's rounds of sorting take to launch.
constexpr size_t kLeastForAGpu = 1 << 16;

Site with_bounds(Site site, std::span<const Point> points) {
  site.low = site.high = {points[0].x, points[0].y, points[0].z};
  const auto of_range = [&](const tbb::blocked_range<size_t>& range, Site found) {
    using Floats = float __attribute__((vector_size(16)));
    Floats low{found.low.x, found.low.y, found.low.z}, high{found.high.x, found.high.y, found.high.z};
    for (size_t i = range.begin(); i < range.end(); ++i) {
      const Floats p{points[i].x, points[i].y, points[i].z};
      low = p < low ? p : low;
      high = p > high ? p : high;
    }
    found.low = {low[0], low[1], low[2]};
    found.high = {high[0], high[1], high[2]};
    return found;
  };
  return tbb::parallel_reduce(tbb::blocked_range<size_t>(0, points.size(), 1 << 17), site, of_range,
                              [](Site a, const Site& b) {
                                a.include(b);
                                return a;
                              });
}

}  // namespace

Bytes Tiler::pack(std::span<const Point> points, const Packer::Scale& scale, const TileLayout& layout,
                  bool may_use_gpu, Store& store) {
  Bench bench;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    bench = std::move(idle_.back());
    idle_.pop_back();
  }
  if (bench.block.size() < layout.most_bytes()) bench.block = BigArray<uint8_t>(layout.most_bytes());
  size_t bytes = 0;
  if (on_gpu_ && may_use_gpu && points.size() >= kLeastForAGpu) {
    try {
      if (bench.gpu == nullptr) bench.gpu = make_cuda_packer();
      bytes = bench.gpu->pack(points, scale, layout, bench.block.data());
    } catch (const DeviceMemoryError&) {
      bench.gpu = nullptr;
    } catch (const DeviceError&) {
      on_gpu_ = false;  // the engine meets the same failure, and says so
    }
  }
  if (bytes == 0) bytes = make_host_packer()->pack(points, scale, layout, bench.block.data());
  Bytes block = store.keep({bench.block.data(), bytes});
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(bench));
  return block;
}

void Tiler::add_tiles(const Input& input, Store& store, std::vector<TilePtr>& tiles) {
  const glm::dvec3 step = input.site.scale * (input.geographic ? glm::dvec3(1e5, 1e5, 1) : glm::dvec3(1));
  const Packer::Scale scale{step.x, step.y, step.z};
  for (size_t first = 0; first < input.points.size(); first += kMostTilePoints) {
    const size_t count = std::min<size_t>(kMostTilePoints, input.points.size() - first);
    const std::span<const Point> points = input.points.subspan(first, count);
    const TileLayout layout{static_cast<uint32_t>(count), input.has_colour};
    Tile tile{with_bounds(input.site, points), layout, pack(points, scale, layout, input.may_use_gpu, store)};
    if (!input.rows.empty()) tile.rows = store.keep(bytes_in(input.rows.subspan(first, count)));
    tile.first_row = input.first_row + first;
    tiles.push_back(std::make_shared<Tile>(std::move(tile)));
  }
}

std::vector<TilePtr> Tiler::tiles_of(PointCloud cloud, bool may_use_gpu, Store& store, Piece& piece) {
  piece.points = static_cast<uint32_t>(cloud.size());
  for (const Attribute& attribute : std::exchange(cloud.attributes, {}))
    piece.columns[attribute.name] = {type_of(attribute), store.keep(bytes_of(attribute))};
  std::vector<SiteMembers> sites = split_into_sites(cloud);
  piece.remainders = store.keep(bytes_in(std::exchange(cloud.remainders, {})));

  std::vector<TilePtr> tiles;
  Input input{{cloud.origin, cloud.scale},
              cloud.points,
              {},
              piece.first_row,
              cloud.has_colour,
              cloud.geographic,
              may_use_gpu};
  if (sites.size() == 1) input.site.origin = sites[0].origin;
  if (sites.size() <= 1) {
    add_tiles(input, store, tiles);
    return tiles;
  }
  for (auto& [origin, indices] : sites) {
    BigArray<Point> points(indices.size());
    for (size_t i = 0; i < points.size(); ++i)
      points[i] = cloud.points[std::exchange(indices[i], piece.first_row + indices[i])];
    input.site.origin = origin;
    input.points = points;
    input.rows = indices;
    add_tiles(input, store, tiles);
  }
  return tiles;
}

}  // namespace pixelrace
