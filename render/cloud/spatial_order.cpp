// A k-d partition in two stages. A tree built from a sample deals the points into buckets that fit in
// cache; each bucket is then cut into slabs, again and again, exactly at group and leaf boundaries.
// Unlike a space-filling curve this never jumps within a leaf, needs no grid and is not upset by strays.
#include "render/cloud/spatial_order.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <bit>
#include <limits>

#include <utility>
#include "cuda/base/error.hpp"
#include "cuda/base/parallel.hpp"
#include "cuda/base/random.hpp"
#include "cuda/kernels/clusters/encode.hpp"

namespace pixelrace {
namespace {

constexpr size_t kBucketPoints = 1 << 16;
constexpr size_t kMaxBuckets = 1 << 15;
constexpr size_t kSamplesPerBucket = 16;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

struct Item {
  std::array<float, 3> at;
  uint32_t index;
};

Item item_at(std::span<const Point> points, size_t index) {
  const Point& point = points[index];
  return {{point.x, point.y, point.z}, static_cast<uint32_t>(index)};
}

/// One point that is not finite would spoil the packed positions of all its neighbours.
void require_finite(const Item& item) {
  if (std::isfinite(item.at[0]) && std::isfinite(item.at[1]) && std::isfinite(item.at[2])) return;
  throw Error("point " + std::to_string(item.index) + " of the cloud has a coordinate that is not finite");
}

auto by_axis(int axis) {
  return [axis](const Item& a, const Item& b) { return a.at[axis] < b.at[axis]; };
}

struct BoundingBox {
  std::array<float, 3> low{kInfinity, kInfinity, kInfinity};
  std::array<float, 3> high{-kInfinity, -kInfinity, -kInfinity};
  std::array<double, 3> length{};
  std::array<int, 3> longest_first{0, 1, 2};
};

BoundingBox sampled_extent(std::span<const Item> items, const glm::dvec3& scale) {
  BoundingBox extent;
  const uint32_t samples = items.size() > kGroupPoints ? 64 : 24;
  for (uint32_t i = 0; i < samples; ++i) {
    const Item& item = items[sampled_place(i, items.size())];
    for (int axis = 0; axis < 3; ++axis) {
      extent.low[axis] = lesser(extent.low[axis], item.at[axis]);
      extent.high[axis] = greater(extent.high[axis], item.at[axis]);
    }
  }
  for (int axis = 0; axis < 3; ++axis)
    extent.length[axis] = (double{extent.high[axis]} - extent.low[axis]) * scale[axis];
  std::sort(extent.longest_first.begin(), extent.longest_first.end(),
            [&](int a, int b) { return extent.length[a] > extent.length[b]; });
  return extent;
}

class BucketTree {
 public:
  BucketTree(std::span<const Point> points, const glm::dvec3& scale)
      : buckets_(std::min(std::bit_ceil(points.size() / kBucketPoints + 1), kMaxBuckets)),
        nodes_(buckets_),
        cells_(buckets_) {
    std::vector<Item> sample(buckets_ * kSamplesPerBucket);
    parallel_each(sample.size(), 4096,
                  [&](size_t i) { sample[i] = item_at(points, Random(i).below(points.size())); });
    build(1, sample, {{-kInfinity, -kInfinity, -kInfinity}, {kInfinity, kInfinity, kInfinity}}, scale);
  }

  size_t size() const { return buckets_; }

  /// Scanners write neighbours one after another, so the last point's bucket is tried first.
  size_t find(const Item& item, size_t guess) const {
    const BucketBox& cell = cells_[guess];
    int inside = 1;
    for (int axis = 0; axis < 3; ++axis) {
      inside &= static_cast<int>(item.at[axis] >= cell.low[axis]) &
                static_cast<int>(item.at[axis] < cell.high[axis]);
    }
    if (inside != 0) return guess;
    size_t node = 1;
    while (node < buckets_) node = 2 * node + (item.at[nodes_[node].axis] >= nodes_[node].cut ? 1 : 0);
    return node - buckets_;
  }

 private:
  struct Node {
    int axis;
    float cut;
  };
  struct BucketBox {
    std::array<float, 3> low, high;
  };

  void build(size_t node, std::span<Item> sample, const BucketBox& region, const glm::dvec3& scale) {
    if (node >= buckets_) {
      cells_[node - buckets_] = region;
      return;
    }
    const int axis = sampled_extent(sample, scale).longest_first[0];
    const size_t half = sample.size() / 2;
    std::nth_element(sample.begin(), sample.begin() + half, sample.end(), by_axis(axis));
    nodes_[node] = {axis, sample[half].at[axis]};
    BucketBox below = region, above = region;
    below.high[axis] = above.low[axis] = nodes_[node].cut;
    parallel_each(2, 1, [&](size_t side) {
      build(2 * node + side, side == 0 ? sample.first(half) : sample.subspan(half), side == 0 ? below : above,
            scale);
    });
  }

  size_t buckets_;
  std::vector<Node> nodes_;
  std::vector<BucketBox> cells_;
};

/// Fills `order` bucket by bucket, and returns where each bucket starts.
std::vector<size_t> deal_into_buckets(std::span<const Point> points, const BucketTree& tree,
                                      BigArray<uint32_t>& order) {
  const size_t pieces = std::min<size_t>(points.size() / kBucketPoints + 1, 256);
  const auto piece_start = [&](size_t piece) { return points.size() * piece / pieces; };
  BigArray<uint16_t> bucket_of(points.size());
  std::vector<uint32_t> places(pieces * tree.size());
  parallel_each(pieces, 1, [&](size_t piece) {
    uint32_t* counts = &places[piece * tree.size()];
    size_t bucket = 0;
    for (size_t i = piece_start(piece), end = piece_start(piece + 1); i < end; ++i) {
      const Item item = item_at(points, i);
      require_finite(item);
      bucket = tree.find(item, bucket);
      bucket_of[i] = static_cast<uint16_t>(bucket);
      ++counts[bucket];
    }
  });
  std::vector<size_t> starts(tree.size() + 1, points.size());
  uint32_t next = 0;
  for (size_t bucket = 0; bucket < tree.size(); ++bucket) {
    starts[bucket] = next;
    for (size_t piece = 0; piece < pieces; ++piece)
      next += std::exchange(places[piece * tree.size() + bucket], next);
  }
  parallel_each(pieces, 1, [&](size_t piece) {
    uint32_t* cursors = &places[piece * tree.size()];
    for (size_t i = piece_start(piece), end = piece_start(piece + 1); i < end; ++i) {
      order[cursors[bucket_of[i]]++] = static_cast<uint32_t>(i);
    }
  });
  return starts;
}

class BucketCutter {
 public:
  /// Rearranges `order[begin, end)`.
  void cut(std::span<const Point> points, const glm::dvec3& scale, BigArray<uint32_t>& order, size_t begin,
           size_t end) {
    scale_ = scale;
    order_ = order.data();
    const size_t count = end - begin;
    if (items_.size() < 2 * count) items_ = BigArray<Item>(3 * count);
    if (bins_.size() < count) bins_ = BigArray<uint16_t>(2 * count);
    for (size_t i = 0; i < count; ++i) {
      __builtin_prefetch(&points[order[std::min(begin + i + 24, end - 1)]]);
      items_[i] = item_at(points, order[begin + i]);
    }
    cut_range({items_.data(), count}, {items_.data() + count, count}, begin);
  }

 private:
  static constexpr size_t kMostBins = 1024;

  /// `first` is the place of items[0] in the whole order, where the boundaries are counted from.
  void cut_range(std::span<Item> items, std::span<Item> spare, size_t first) {
    if (items.empty()) return;
    const size_t last = first + items.size() - 1;
    const size_t unit = first / kGroupPoints == last / kGroupPoints ? kLeafPoints : kGroupPoints;
    const size_t cells = last / unit - first / unit + 1;
    if (cells == 1) {
      for (size_t i = 0; i < items.size(); ++i) order_[first + i] = items[i].index;
      return;
    }
    const BoundingBox extent = sampled_extent(items, scale_);
    const int axis = extent.longest_first[0];
    const size_t bin_count = std::clamp<size_t>(items.size() / 4, 1, kMostBins);
    std::array<uint32_t, kMostBins> bin_ends;
    sort_into_bins(items, spare, extent, std::span(bin_ends).first(bin_count));

    const auto [a, b, c] = extent.longest_first;
    const size_t slabs = slab_count(extent.length[a], extent.length[b], extent.length[c], cells);
    size_t begin = 0;
    for (size_t slab = 1; slab <= slabs; ++slab) {
      const size_t end = slab == slabs ? items.size() : (first / unit + cells * slab / slabs) * unit - first;
      if (slab < slabs) {
        // Only the bin that the boundary falls in needs a closer look.
        const uint32_t* bin = std::upper_bound(bin_ends.data(), bin_ends.data() + bin_count, end);
        const size_t bin_begin = std::max<size_t>(bin == bin_ends.data() ? 0 : bin[-1], begin);
        std::nth_element(spare.begin() + bin_begin, spare.begin() + end, spare.begin() + *bin, by_axis(axis));
      }
      cut_range(spare.subspan(begin, end - begin), items.subspan(begin, end - begin), first + begin);
      begin = end;
    }
  }

  void sort_into_bins(std::span<const Item> from, std::span<Item> to, const BoundingBox& extent,
                      std::span<uint32_t> bin_ends) {
    const int axis = extent.longest_first[0];
    const float low = extent.low[axis];
    const auto last_bin = static_cast<float>(bin_ends.size() - 1);
    const float per_unit = last_bin / (extent.high[axis] - low);  // NaN and infinity clamp to the end bins
    uint16_t* bins = bins_.data();
    std::fill(bin_ends.begin(), bin_ends.end(), 0);
    for (size_t i = 0; i < from.size(); ++i) {
      bins[i] = static_cast<uint16_t>(clamped((from[i].at[axis] - low) * per_unit, 0.0F, last_bin));
      ++bin_ends[bins[i]];
    }
    uint32_t next = 0;
    for (uint32_t& bin : bin_ends) next += std::exchange(bin, next);
    for (size_t i = 0; i < from.size(); ++i) to[bin_ends[bins[i]]++] = from[i];
  }

  glm::dvec3 scale_{1};
  uint32_t* order_ = nullptr;
  BigArray<Item> items_;
  BigArray<uint16_t> bins_;
};

}  // namespace

BigArray<uint32_t> spatial_order(std::span<const Point> points, const glm::dvec3& scale) {
  BigArray<uint32_t> order(points.size());
  if (order.empty()) return order;
  const BucketTree tree(points, scale);
  const std::vector<size_t> starts = deal_into_buckets(points, tree, order);
  tbb::enumerable_thread_specific<BucketCutter> cutters;
  parallel_each(tree.size(), 1, [&](size_t bucket) {
    cutters.local().cut(points, scale, order, starts[bucket], starts[bucket + 1]);
  });
  return order;
}

}  // namespace pixelrace
