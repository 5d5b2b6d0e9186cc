#include "render/model/spacing.hpp"

#include "cuda/base/parallel.hpp"
#include "render/core/sampling.hpp"
#include "render/core/statistics.hpp"

namespace pixelrace {
namespace {

/// The three least distances above zero from one point.
class Neighbours {
 public:
  /// With `shown`, only those points count, and none is sought beyond `reach`.
  Neighbours(const Cloud& cloud, PointId point, const glm::dvec3& stretch, const Selection* shown = nullptr,
             double reach = INFINITY)
      : cloud_(cloud),
        shown_(shown),
        place_(cloud.position(point)),
        stretch_(stretch),
        nearest_{reach, reach, reach} {
    search_leaf(point.tile, point.index / kLeafPoints);
  }

  /// The answer is then the same however the tiles were packed.
  void search_all_but_the_leaf_of(PointId point) {
    for (uint32_t number = 0; number < cloud_.tiles.size(); ++number) {
      const Tile& tile = cloud_.tile(number);
      const Site& site = tile.site;
      if (!may_hold_nearer(site, widened(site.low), widened(site.high))) continue;
      const auto is_near = [&](const Box& box, const Group& /*group*/) {
        return !is_in_a_heap() && may_hold_nearer(site, widened(box.centre) - widened(box.half),
                                                  widened(box.centre) + widened(box.half));
      };
      for_each_leaf(tile.unpainted().clusters, is_near, [&](size_t leaf) {
        if (number != point.tile || leaf != point.index / kLeafPoints) search_leaf(number, leaf);
      });
    }
  }

  /// The distance to the third neighbour, or to the last if there are fewer; 0 if there is none.
  double gap() const {
    if (is_in_a_heap()) return 0;
    const auto end = std::ranges::find(nearest_, INFINITY);
    return end == nearest_.begin() ? 0 : end[-1];
  }

 private:
  /// Scanners put millions of points that had no return in one place, which tells nothing of the spacing.
  bool is_in_a_heap() const { return coincident_ >= kLeafPoints; }

  bool may_hold_nearer(const Site& site, const glm::dvec3& low, const glm::dvec3& high) const {
    const glm::dvec3 rounding = 0x1p-22 * glm::max(glm::abs(low), glm::abs(high));
    const glm::dvec3 closest =
        glm::clamp(place_, site.place_of(low - rounding), site.place_of(high + rounding));
    return glm::length((closest - place_) * stretch_) <= nearest_.back();
  }

  void search_leaf(uint32_t tile, size_t leaf) {
    for (size_t i = leaf * kLeafPoints; i < std::min((leaf + 1) * kLeafPoints, cloud_.tile(tile).size());
         ++i) {
      const PointId other{tile, static_cast<uint32_t>(i)};
      if (shown_ != nullptr && !shown_->shows(other)) continue;
      double distance = glm::length((cloud_.position(other) - place_) * stretch_);
      coincident_ += distance == 0 ? 1 : 0;
      for (double& near : nearest_) {
        if (distance > 0 && distance < near) std::swap(distance, near);
      }
    }
  }

  const Cloud& cloud_;
  const Selection* shown_;
  glm::dvec3 place_, stretch_;
  std::array<double, 3> nearest_;
  size_t coincident_ = 0;
};

template <class Gap>
double median_gap(const Spread& probes, const Gap& gap_at) {
  std::vector<double> gaps(probes.size());
  parallel_each(gaps.size(), 8, [&](size_t i) { gaps[i] = gap_at(probes[i]); });
  std::erase(gaps, 0.0);
  return gaps.empty() ? 0 : median(gaps);
}

}  // namespace

double typical_spacing(const Cloud& cloud, const std::vector<PointId>& sample, const glm::dvec3& stretch) {
  // A lone tile is always packed alike, so a point's own leaf will do. The automatic point size of stored
  // scenes follows from that order.
  if (cloud.tiles.size() == 1 && cloud.layers.size() == 1 && cloud.layers[0]->is_lone) {
    return median_gap({cloud.size(), 1024}, [&](size_t index) {
      return Neighbours(cloud, {0, static_cast<uint32_t>(index)}, stretch).gap();
    });
  }
  return spacing_among(cloud, nullptr, sample, stretch, INFINITY);
}

double spacing_among(const Cloud& cloud, const Selection* shown, const std::vector<PointId>& sample,
                     const glm::dvec3& stretch, double most) {
  return median_gap({sample.size(), cloud.is_complete ? 256U : 32U}, [&](size_t index) {
    Neighbours neighbours(cloud, sample[index], stretch, shown, most);
    neighbours.search_all_but_the_leaf_of(sample[index]);
    return neighbours.gap();
  });
}

}  // namespace pixelrace
