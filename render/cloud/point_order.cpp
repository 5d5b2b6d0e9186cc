#include "render/cloud/point_order.hpp"

#include <tbb/parallel_sort.h>

#include "cuda/base/parallel.hpp"
#include "cuda/base/random.hpp"

namespace pixelrace {

bool OrderedPoints::update(const Model& model, PointOrder order, const Row& to_depth, uint64_t seed,
                           Progress& progress) {
  const bool by_depth = order == PointOrder::kNearFirst || order == PointOrder::kFarFirst;
  const Key key{&model, order, by_depth ? Row{to_depth.x, to_depth.y, to_depth.z, 0} : Row{},
                order == PointOrder::kShuffled ? seed : 0};
  if (key == key_) return false;
  key_ = {};
  points_.resize(model.cloud->size());
  parallel_each(points_.size(), 1 << 14, [&](size_t i) {
    progress.check();
    points_[i] = model.painted_point(order == PointOrder::kSpatial ? model.order[i] : i);
  });
  if (order == PointOrder::kShuffled) {
    Random random(seed);
    for (size_t i = points_.size(); i > 1; --i) {
      progress.check();
      std::swap(points_[i - 1], points_[random.below(i)]);
    }
  }
  if (by_depth) {
    const double sign = order == PointOrder::kNearFirst ? 1 : -1;
    const glm::dvec3 sight = sign * glm::dvec3(to_depth.x, to_depth.y, to_depth.z);
    // A total order, so that the result does not depend on how the threads split the work.
    const auto rank = [sight](const Point& p) {
      return std::tuple(sight.x * p.x + sight.y * p.y + sight.z * p.z, p.colour, p.x, p.y, p.z);
    };
    tbb::parallel_sort(points_, [&](const Point& a, const Point& b) {
      progress.check();
      return rank(a) < rank(b);
    });
  }
  key_ = key;
  return true;
}

}  // namespace pixelrace
