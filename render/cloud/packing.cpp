#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "cuda/kernels/clusters/encode.hpp"
#include "render/cloud/spatial_order.hpp"

namespace pixelrace {
namespace {

/// Packs one group at a time, in arrays that stay in cache.
class GroupPacker {
 public:
  GroupPacker(std::span<const Point> points, const TileLayout& layout, uint8_t* block,
              std::atomic<uint32_t>& next_offset)
      : points_(points), layout_(layout), block_(block), next_offset_(next_offset) {}

  void pack(size_t index) {
    const size_t first = index * kGroupPoints;
    Group& group = array_at<Group>(layout_.groups())[index];
    group.points = static_cast<uint32_t>(std::min<size_t>(kGroupPoints, points_.size() - first));
    gather(array_at<uint32_t>(0) + first);
    if (layout_.has_colours) store_colours(block_ + layout_.colours() + 3 * first);
    Leaf* leaves = array_at<Leaf>(layout_.leaves()) + index * kGroupLeaves;
    const std::array spans{spans_of(0), spans_of(1), spans_of(2)};
    measure_group(spans.data(), group, leaves);
    store_insets(group.box, array_at<QuarterBoxes>(layout_.quarters())[index]);
    group.offset = next_offset_.fetch_add(group.bytes);
    store_positions(group, leaves, block_ + layout_.positions() + size_t{group.offset} * kGroupPoints);
    for (size_t leaf = 0; leaf < kGroupLeaves; ++leaf)
      array_at<Float3>(layout_.seeds())[index * kGroupLeaves + leaf] =
          position(leaf * kLeafPoints + kSeedPlace);
  }

 private:
  using Axis = std::array<float, kGroupPoints>;
  static constexpr size_t kQuarters = kGroupLeaves * kLeafQuarters;

  /// The least and the greatest of each quarter's values on one axis, as to_ordered gives them.
  struct QuarterSpans {
    std::array<int32_t, kQuarters> low, high;
  };

  template <class T>
  T* array_at(size_t offset) const {
    return reinterpret_cast<T*>(block_ + offset);
  }
  Float3 position(size_t i) const { return {axes_[0][i], axes_[1][i], axes_[2][i]}; }

  void gather(const uint32_t* order) {
    for (uint32_t i = 0; i < kGroupPoints; ++i) {
      __builtin_prefetch(&points_[order[std::min(i + 32, kGroupPoints - 1)]]);
      const Point& point = points_[order[i]];
      axes_[0][i] = point.x;
      axes_[1][i] = point.y;
      axes_[2][i] = point.z;
      colours_[i] = point.colour;
    }
  }

  void store_colours(uint8_t* out) const {
    for (size_t i = 0; i + 1 < kGroupPoints; ++i) memcpy(out + 3 * i, &colours_[i], 4);
    memcpy(out + size_t{3} * (kGroupPoints - 1), &colours_.back(), 3);  // the next byte is another thread's
  }

  /// It keeps the spans of the quarters too.
  AxisSpans spans_of(int axis) {
    const Axis& values = axes_[axis];
    auto& [low, high] = quarters_[axis];
    AxisSpans spans{.least_step_code = ~0U};
    for (const float value : values) spans.least_step_code = lesser(spans.least_step_code, step_code(value));
    for (size_t quarter = 0; quarter < kQuarters; ++quarter) {
      int32_t least = INT32_MAX, most = INT32_MIN;
      for (size_t i = 0; i < kQuarterPoints; ++i) {
        const int32_t value = to_ordered(values[quarter * kQuarterPoints + i]);
        least = lesser(least, value);
        most = greater(most, value);
      }
      low[quarter] = least;
      high[quarter] = most;
    }
    for (size_t leaf = 0; leaf < kGroupLeaves; ++leaf) {
      const size_t first = leaf * kLeafQuarters;
      spans.low[leaf] = from_ordered(std::ranges::min(std::span(low).subspan(first, kLeafQuarters)));
      spans.high[leaf] = from_ordered(std::ranges::max(std::span(high).subspan(first, kLeafQuarters)));
    }
    return spans;
  }

  void store_insets(const Box& group, QuarterBoxes& boxes) const {
    for (int axis = 0; axis < 3; ++axis) {
      const InsetEncoder encode(group, axis);
      const auto& [low, high] = quarters_[axis];
      std::array<std::uint16_t, kQuarters> insets;
      for (size_t i = 0; i < kQuarters; ++i) insets[i] = encode(from_ordered(low[i]), from_ordered(high[i]));
      for (size_t i = 0; i < kQuarters; ++i)
        boxes.insets[axis][i % kLeafQuarters][i / kLeafQuarters] = insets[i];
    }
  }

  void store_positions(const Group& group, const Leaf* leaves, uint8_t* planes) {
    if (group.bytes == kRawBytes) {
      memcpy(planes, axes_.data(), sizeof axes_);
      return;
    }
    for (size_t first = 0; first < kGroupPoints; first += kLeafPoints) {
      const LeafEncoder encode(leaves[first / kLeafPoints], group.step);
      for (size_t i = first; i < first + kLeafPoints; ++i) words_[i] = encode(position(i));
    }
    uint8_t* upper = planes + sizeof(uint32_t) * kGroupPoints;
    store_plane<uint32_t>(planes, 0);
    if (group.bytes == 5) store_plane<uint8_t>(upper, 32);
    if (group.bytes == 6) store_plane<uint16_t>(upper, 32);
    if (group.bytes == 8) store_plane<uint32_t>(upper, 32);
  }

  template <class T>
  void store_plane(uint8_t* __restrict plane, int shift) const {
    for (size_t i = 0; i < kGroupPoints; ++i) {
      const auto value = static_cast<T>(words_[i] >> shift);
      memcpy(plane + i * sizeof(T), &value, sizeof(T));
    }
  }

  std::span<const Point> points_;
  TileLayout layout_;
  uint8_t* block_;
  std::atomic<uint32_t>& next_offset_;
  std::array<Axis, 3> axes_;
  std::array<QuarterSpans, 3> quarters_;
  std::array<Rgb, kGroupPoints> colours_;
  std::array<uint64_t, kGroupPoints> words_;
};

class HostPacker final : public Packer {
 public:
  explicit HostPacker(PackingOrder order) : order_(order) {}

  size_t pack(std::span<const Point> points, const Scale& scale, const TileLayout& layout,
              uint8_t* block) override {
    const BigArray<uint32_t> order = order_of(points, scale);
    auto* padded_order = reinterpret_cast<uint32_t*>(block);
    std::fill(std::ranges::copy(order, padded_order).out, padded_order + layout.padded_points(),
              order.back());
    // Gaps between the arrays are stored too, so they must not hold another cloud's bytes.
    std::fill(block + layout.colours() + (layout.has_colours ? 3 * layout.padded_points() : 0),
              block + layout.positions(), 0);
    std::atomic<uint32_t> next_offset{0};
    parallel_ranges(layout.group_count(), 16, [&](size_t begin, size_t end) {
      GroupPacker packer(points, layout, block, next_offset);
      for (size_t group = begin; group < end; ++group) vectorised([&] { packer.pack(group); });
    });
    return layout.positions() + size_t{next_offset} * kGroupPoints;
  }

 private:
  BigArray<uint32_t> order_of(std::span<const Point> points, const Scale& scale) const {
    if (order_ == PackingOrder::kSpatial) return spatial_order(points, {scale[0], scale[1], scale[2]});
    BigArray<uint32_t> order(points.size());
    std::iota(order.begin(), order.end(), 0);
    return order;
  }

  PackingOrder order_;
};

}  // namespace

std::unique_ptr<Packer> make_host_packer(PackingOrder order) { return std::make_unique<HostPacker>(order); }

}  // namespace pixelrace
