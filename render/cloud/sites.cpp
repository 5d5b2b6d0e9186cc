#include "render/cloud/sites.hpp"

#include <glm/glm.hpp>
#include <map>

#include "cuda/base/parallel.hpp"
#include "render/core/sampling.hpp"

namespace pixelrace {
namespace {

/// The rest stay with the piece's origin, since noise would otherwise get a tile for each point.
constexpr size_t kMostSites = 64, kMostCellsCounted = 4096;
/// A float holds each whole number in a cell of this side.
constexpr double kWholeStepsCell = 1 << 24;

using CellKey = std::array<double, 3>;

struct Tenants {
  size_t count = 0;
  glm::dvec3 low, high;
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

/// Calls `visit(index, local, tenants)`, with null for a cell that is not among `cells`.
template <class Visit>
void for_each_tenant(const PointCloud& piece, double side, std::map<CellKey, Tenants>& cells, Visit visit) {
  auto last = cells.end();
  for (size_t i = 0; i < piece.size(); ++i) {
    const glm::dvec3 local = piece.local(i), cell = glm::floor(local / side + 0.5);
    const CellKey key{cell.x, cell.y, cell.z};
    if (last == cells.end() || last->first != key)
      last = cells.size() < kMostCellsCounted ? cells.try_emplace(key).first : cells.find(key);
    visit(i, local, last != cells.end() ? &last->second : nullptr);
  }
}

}  // namespace

std::vector<SiteMembers> split_into_sites(PointCloud& piece) {
  if (piece.remainders.empty()) return {};
  const bool is_whole = has_whole_steps(piece);
  // Seen from where its gaps are a pixel wide, a point is then rounded by a four-thousandth of one at most.
  const double side = is_whole ? kWholeStepsCell : dense_spacing(piece) * (1 << 13);
  if (!(side > 0 && side < INFINITY)) return {};
  std::map<CellKey, Tenants> cells;
  for_each_tenant(piece, side, cells, [](size_t /*index*/, const glm::dvec3& local, Tenants* cell) {
    if (cell == nullptr) return;
    cell->low = cell->count == 0 ? local : glm::min(cell->low, local);
    cell->high = cell->count++ == 0 ? local : glm::max(cell->high, local);
  });
  std::vector<std::pair<const CellKey, Tenants>*> far;
  for (auto& cell : cells) {
    if (cell.first != CellKey{}) far.push_back(&cell);
  }
  if (far.empty()) return {};
  std::ranges::stable_sort(far, std::greater(), [](const auto* cell) { return cell->second.count; });
  far.resize(std::min(far.size(), kMostSites));

  std::vector<SiteMembers> sites{{piece.origin}};
  std::vector<glm::dvec3> shifts{glm::dvec3(0)};
  for (auto* cell : far) {
    auto& [key, tenants] = *cell;
    tenants.site = sites.size();
    // Whole steps lose nothing about the cell's own centre, which the file's other pieces then share.
    shifts.push_back(is_whole ? side * glm::dvec3(key[0], key[1], key[2])
                              : (tenants.low + tenants.high) / 2.0);
    sites.push_back({piece.origin + piece.scale * shifts.back()});
  }
  bool loses_digits = false;
  for_each_tenant(piece, side, cells, [&](size_t index, const glm::dvec3& local, const Tenants* cell) {
    const size_t site = cell != nullptr ? cell->site : 0;
    sites[site].indices.push_back(static_cast<uint32_t>(index));
    set_local(piece, index, local - shifts[site]);
    loses_digits = loses_digits || piece.remainders[index] != Float3{};
  });
  if (!loses_digits) piece.remainders = BigArray<Float3>();
  std::erase_if(sites, [](const SiteMembers& site) { return site.indices.empty(); });
  return sites;
}

}  // namespace pixelrace
