// The area is that of the grid cells that hold points. Cells that are too small miss the ground between the
// points, so they are doubled until that finds no more ground.
#include "app/loading/covered_ground.hpp"

#include <bit>
#include <unordered_map>

#include "cuda/base/random.hpp"
#include "render/core/statistics.hpp"

namespace pixelrace {
namespace {

constexpr size_t kMostSampled = 1 << 16;

struct CellHash {
  size_t operator()(const glm::dvec2& cell) const {
    return Random(std::bit_cast<uint64_t>(cell.x) ^ std::rotl(std::bit_cast<uint64_t>(cell.y), 32)).bits();
  }
};

/// The points in each cell that has any. A cell's numbers are doubles, since a stray may lie at any distance.
using CellCounts = std::unordered_map<glm::dvec2, double, CellHash>;

/// Adding zero turns -0 into 0, which has other bits.
glm::dvec2 cell_at(const glm::dvec2& place, double side) { return glm::floor(place / side) + 0.0; }

/// A cell on the rim is only partly covered, so it counts by how full it is beside its neighbours.
double covered_cells(const CellCounts& cells) {
  double covered = 0;
  for (const auto& [cell, count] : cells) {
    double filled = 0, sum = 0, squares = 0;
    for (int i = 0; i < 9; ++i) {
      const auto near = cells.find(cell + glm::dvec2(glm::ivec2(i % 3 - 1, i / 3 - 1)));
      if (near == cells.end()) continue;
      filled += 1;
      sum += near->second;
      squares += near->second * near->second;
    }
    covered += filled == 9 ? 1 : std::min(1.0, count * sum / squares);
  }
  return covered;
}

/// The side of a cell that holds a point or two, judged by the gaps among the first places; 0 if those all
/// coincide. The places are in random order.
double first_side(std::span<const glm::dvec2> places) {
  const auto probes = places.first(std::min<size_t>(places.size(), 256));
  std::vector<double> gaps;
  for (const glm::dvec2& probe : probes) {
    double gap = INFINITY;
    for (const glm::dvec2& other : probes) {
      if (other != probe) gap = std::min(gap, glm::distance(probe, other));
    }
    if (gap > 0 && std::isfinite(gap)) gaps.push_back(gap);
  }
  if (gaps.empty()) return 0;
  return 3 * median(gaps) *
         std::sqrt(static_cast<double>(probes.size()) / static_cast<double>(places.size()));
}

/// `most` is an area that it cannot exceed.
double area_under(std::span<const glm::dvec2> places, double most) {
  double side = first_side(places);
  if (side == 0) return most;
  CellCounts cells(places.size());
  for (const glm::dvec2& place : places) ++cells[cell_at(place, side)];
  // Fewer cells than these show no shape.
  constexpr size_t kLeastCells = 9;
  constexpr double kSteadyGrowth = 1.05;
  double finer = covered_cells(cells) * side * side, steadiest = most, least_growth = INFINITY;
  while (least_growth > kSteadyGrowth && finer < most) {
    CellCounts doubled(cells.size());
    for (const auto& [cell, count] : cells) doubled[cell_at(cell, 2)] += count;
    if (doubled.size() < kLeastCells) break;
    cells = std::move(doubled);
    side *= 2;
    const double area = covered_cells(cells) * side * side;
    if (area / finer < least_growth) {
      least_growth = area / finer;
      steadiest = area;
    }
    finer = area;
  }
  return std::min(steadiest, most);
}

}  // namespace

CoveredGround::CoveredGround(const PointCloud& piece) {
  if (piece.size() == 0) return;
  bounds_ = {piece.min, piece.max};
  if (piece.size() > kMostSampled) limit_ = UINT64_MAX / piece.size() * kMostSampled;
  // Tiles that are alike but for their places should not all give the same rows.
  Random random(CellHash()(glm::dvec2(glm::vec2(piece.min))) + piece.size());
  for (size_t i = 0; i < piece.size(); ++i) {
    if (const uint64_t ticket = random.bits(); ticket < limit_) {
      const glm::dvec3 place = piece.position(i);
      sample_.push_back({ticket, place.x, place.y});
    }
  }
  std::ranges::sort(sample_, std::less());
}

void CoveredGround::add(const CoveredGround& other) {
  bounds_.include(other.bounds_);
  limit_ = std::min(limit_, other.limit_);
  const auto is_drawn = [&](const Drawn& point) { return point.ticket < limit_; };
  sample_.erase(std::ranges::partition_point(sample_, is_drawn), sample_.end());
  const auto added = sample_.insert(sample_.end(), other.sample_.begin(),
                                    std::ranges::partition_point(other.sample_, is_drawn));
  std::inplace_merge(sample_.begin(), added, sample_.end());
  if (sample_.size() <= kMostSampled) return;
  limit_ = sample_[kMostSampled].ticket;
  sample_.erase(std::ranges::partition_point(sample_, is_drawn), sample_.end());
}

double CoveredGround::area() const {
  if (sample_.empty()) return 0;
  std::vector<glm::dvec2> places(sample_.size());
  std::ranges::transform(sample_, places.begin(),
                         [](const Drawn& point) { return glm::dvec2(point.x, point.y); });
  const glm::dvec3 size = bounds_.max - bounds_.min;
  return area_under(places, size.x * size.y);
}

}  // namespace pixelrace
