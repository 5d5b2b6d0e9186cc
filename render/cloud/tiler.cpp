#include "render/cloud/tiler.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>
#include <glm/glm.hpp>

#include <map>

#include "cuda/base/error.hpp"
#include "cuda/device/gpu.hpp"
#include "render/cloud/point_cloud.hpp"
#include "render/cloud/spatial_order.hpp"
#include "render/core/sampling.hpp"

namespace pixelrace {
namespace {

struct SiteMembers {
  glm::dvec3 origin;
  /// The indices of the site's points, in rising order.
  BigArray<uint32_t> indices;
};

/// The rest stay with the piece's origin, since noise would otherwise get a tile for each point.
constexpr size_t kMostSites = 64, kMostCellsCounted = 4096;
/// A float holds each whole number in a cell of this side.
constexpr double kWholeStepsCell = 1 << 24;

using CellKey = std::array<double, 3>;

/// The points that lie in one cell.
struct CellContents {
  size_t count = 0;
  Bounds bounds;
  size_t site = 0;
};

bool has_whole_steps(const PointCloud& piece) {
  for (size_t i = 0; i < piece.size(); ++i) {
    if (glm::floor(piece.local(i)) != piece.local(i)) return false;
  }
  return true;
}

/// The gap between neighbours where the piece is dense, were it a surface.
double dense_spacing(const PointCloud& piece) {
  std::vector<glm::dvec3> sample;
  for (const size_t index : sample_indices(piece.size(), 1024)) sample.push_back(piece.local(index));
  std::vector<double> gaps;
  for (const glm::dvec3& place : sample) {
    double least = INFINITY;
    for (const glm::dvec3& other : sample) {
      const double squared = glm::dot(other - place, other - place);
      if (squared > 0) least = std::min(least, squared);
    }
    gaps.push_back(std::sqrt(least));
  }
  std::ranges::sort(gaps);
  // For points strewn at random, both of these come to the spacing.
  return std::min(2 * gaps[gaps.size() / 2], 12 * gaps[gaps.size() / 50]) *
         std::sqrt(static_cast<double>(sample.size()) / static_cast<double>(piece.size()));
}

/// Calls `visit(index, local, contents)`, with null for a cell that is not among `cells`.
template <class Visit>
void for_each_point_and_cell(const PointCloud& piece, double side, std::map<CellKey, CellContents>& cells,
                             Visit visit) {
  auto last = cells.end();
  for (size_t i = 0; i < piece.size(); ++i) {
    const glm::dvec3 local = piece.local(i), cell = glm::floor(local / side + 0.5);
    const CellKey key{cell.x, cell.y, cell.z};
    if (last == cells.end() || last->first != key)
      last = cells.size() < kMostCellsCounted ? cells.try_emplace(key).first : cells.find(key);
    visit(i, local, last != cells.end() ? &last->second : nullptr);
  }
}

/// Gives points that are too far apart for floats origins of their own. Each point and remainder of the
/// piece is then about its site's origin. Returns nothing if the piece's own origin will do for all.
std::vector<SiteMembers> split_into_sites(PointCloud& piece) {
  if (piece.remainders.empty()) return {};
  const bool is_whole = has_whole_steps(piece);
  // Seen from where its gaps are a pixel wide, a point is then rounded by a four-thousandth of one at most.
  const double side = is_whole ? kWholeStepsCell : dense_spacing(piece) * (1 << 13);
  if (!(side > 0 && side < INFINITY)) return {};
  std::map<CellKey, CellContents> cells;
  for_each_point_and_cell(piece, side, cells,
                          [](size_t /*index*/, const glm::dvec3& local, CellContents* cell) {
                            if (cell == nullptr) return;
                            cell->bounds.include(local);
                            ++cell->count;
                          });
  std::vector<std::pair<const CellKey, CellContents>*> far;
  for (auto& cell : cells) {
    if (cell.first != CellKey{}) far.push_back(&cell);
  }
  if (far.empty()) return {};
  std::ranges::stable_sort(far, std::greater(), [](const auto* cell) { return cell->second.count; });
  far.resize(std::min(far.size(), kMostSites));

  std::vector<SiteMembers> sites{{piece.origin}};
  std::vector<glm::dvec3> shifts{glm::dvec3(0)};
  for (auto* cell : far) {
    auto& [key, contents] = *cell;
    contents.site = sites.size();
    // Whole steps lose nothing about the cell's own centre, which the file's other pieces then share.
    shifts.push_back(is_whole ? side * glm::dvec3(key[0], key[1], key[2])
                              : (contents.bounds.min + contents.bounds.max) / 2.0);
    sites.push_back({piece.origin + piece.scale * shifts.back()});
  }
  bool loses_digits = false;
  for_each_point_and_cell(piece, side, cells,
                          [&](size_t index, const glm::dvec3& local, const CellContents* cell) {
                            const size_t site = cell != nullptr ? cell->site : 0;
                            sites[site].indices.push_back(static_cast<uint32_t>(index));
                            set_local(piece, index, local - shifts[site]);
                            loses_digits = loses_digits || piece.remainders[index] != Float3{};
                          });
  if (!loses_digits) piece.remainders = BigArray<Float3>();
  std::erase_if(sites, [](const SiteMembers& site) { return site.indices.empty(); });
  return sites;
}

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
  Scratch scratch;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    scratch = std::move(idle_.back());
    idle_.pop_back();
  }
  if (scratch.block.size() < layout.most_bytes()) scratch.block = BigArray<uint8_t>(layout.most_bytes());
  size_t bytes = 0;
  if (on_gpu_ && may_use_gpu && points.size() >= kLeastForAGpu) {
    try {
      if (scratch.gpu == nullptr) scratch.gpu = make_cuda_packer();
      bytes = scratch.gpu->pack(points, scale, layout, scratch.block.data());
    } catch (const DeviceMemoryError&) {
      scratch.gpu = nullptr;
    } catch (const DeviceError&) {
      on_gpu_ = false;  // the engine meets the same failure, and says so
    }
  }
  if (bytes == 0) bytes = make_host_packer(order_)->pack(points, scale, layout, scratch.block.data());
  Bytes block = store.keep({scratch.block.data(), bytes});
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(scratch));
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
