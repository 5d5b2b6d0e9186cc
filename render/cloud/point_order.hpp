#pragma once

#include "render/cloud/model.hpp"

namespace pixelrace {

/// The points as the one-thread-a-point kernels get them: thread i draws points()[i].
class OrderedPoints {
 public:
  /// Returns whether anything changed. The depth orders are sorted again whenever the camera turns.
  bool update(const Model& model, PointOrder order, const Row& to_depth, uint64_t seed, Progress& progress);
  void clear() { *this = {}; }
  std::span<const Point> points() const { return points_; }

 private:
  struct Key {
    const Model* model = nullptr;
    PointOrder order = PointOrder::kFile;
    Row to_depth{};
    uint64_t seed = 0;
    bool operator==(const Key&) const = default;
  };

  Key key_;
  BigArray<Point> points_;
};

}  // namespace pixelrace
