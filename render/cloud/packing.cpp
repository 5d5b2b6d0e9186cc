#include "render/cloud/packing.hpp"

#include <algorithm>
#include <atomic>
#include <limits>

#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"

namespace pixelrace {
namespace {

/// Floats as integers of the same order. Compilers vectorise an integer minimum, but not a float one.
int32_t flip_negative(int32_t bits) {
  return bits ^ static_cast<int32_t>(static_cast<uint32_t>(bits >> 31) >> 1);
}
int32_t to_ordered(float value) { return flip_negative(static_cast<int32_t>(bits_of(value))); }
float from_ordered(int32_t bits) { return float_of(static_cast<uint32_t>(flip_negative(bits))); }

/// Packs one group at a time, in arrays that stay in cache.
class GroupPacker {
 public:
  GroupPacker(const PointCloud& cloud, const Paint& paint, PackedCloud& packed,
              std::atomic<uint32_t>& next_offset)
      : cloud_(cloud), paint_(paint), packed_(packed), next_offset_(next_offset) {}

  void pack(size_t index, BigArray<uint32_t>& order) {
    const size_t first = index * kGroupPoints;
    Group& group = packed_.groups[index];
    group.points = static_cast<uint32_t>(std::min<size_t>(kGroupPoints, order.size() - first));
    gather(&order[first], group.points);
    store_colours(&packed_.colours[3 * first]);
    Leaf* leaves = &packed_.leaves[index * kGroupLeaves];
    measure(group, leaves);
    group.offset = next_offset_.fetch_add(group.bytes);
    store_positions(group, leaves, &packed_.positions[size_t{group.offset} * kGroupPoints]);
    for (uint32_t leaf = 0; leaf < kGroupLeaves; ++leaf) {
      const uint32_t i = leaf * kLeafPoints + kLeafPoints / 2;
      packed_.seeds[index * kGroupLeaves + leaf] = {axes_[0][i], axes_[1][i], axes_[2][i]};
    }
  }

 private:
  /// Fetches the points, with each leaf sorted by colour as the tie rule needs.
  void gather(uint32_t* order, uint32_t count) {
    for (uint32_t first = 0; first < count; first += kLeafPoints) {
      const uint32_t size = std::min(kLeafPoints, count - first);
      std::array<uint32_t, kLeafPoints> indices;
      std::array<int32_t, kLeafPoints> keys, ranks{};
      keys.fill(std::numeric_limits<int32_t>::max());
      for (uint32_t i = 0; i < size; ++i) {
        __builtin_prefetch(&cloud_.points[order[std::min(first + i + kLeafPoints, count - 1)]]);
        indices[i] = order[first + i];
        keys[i] = static_cast<int32_t>(paint_(cloud_, indices[i]) * kLeafPoints + i);
      }
      // Counting smaller keys has no branches, and beats sorting at this size.
      for (const int32_t other : keys) {
        for (uint32_t i = 0; i < kLeafPoints; ++i) ranks[i] += other < keys[i] ? 1 : 0;
      }
      for (uint32_t i = 0; i < size; ++i) {
        const uint32_t place = first + ranks[i];
        const Point& point = cloud_.points[indices[i]];
        order[place] = indices[i];
        axes_[0][place] = point.x, axes_[1][place] = point.y, axes_[2][place] = point.z;
        colours_[place] = keys[i] / kLeafPoints;
      }
    }
    for (auto& axis : axes_) std::fill(axis.begin() + count, axis.end(), axis[count - 1]);
    std::fill(colours_.begin() + count, colours_.end(), colours_[count - 1]);
  }

  void store_colours(uint8_t* out) const {
    for (size_t i = 0; i + 1 < kGroupPoints; ++i) memcpy(out + 3 * i, &colours_[i], 4);
    memcpy(out + 3 * (kGroupPoints - 1), &colours_.back(), 3);  // the next byte is another thread's
  }

  /// The largest power of two that divides every value.
  static float common_step(const std::array<float, kGroupPoints>& values) {
    uint32_t least = ~0U;
    for (const float value : values) {
      const uint32_t bits = bits_of(value) & 0x7FFFFFFF;
      const uint32_t rest = (bits & 0x7FFFFF) != 0 ? bits & (bits - 1) : 0;
      least = lesser(least, bits_of(float_of(bits) - float_of(rest)) - 1);  // zero wraps, and is ignored
    }
    return float_of(least + 1);
  }

  /// Finds the boxes, the steps and the size of a point.
  void measure(Group& group, Leaf* leaves) const {
    std::array<std::array<float, 3>, kGroupLeaves> corners;
    std::array<float, 3> centre, half, step;
    bool raw = false;
    for (uint32_t leaf = 0; leaf < kGroupLeaves; ++leaf) leaves[leaf].extents = 0;
    for (int axis = 0; axis < 3; ++axis) {
      std::array<double, kGroupLeaves> spans;
      double low = std::numeric_limits<double>::max(), high = -low;
      for (uint32_t leaf = 0; leaf < kGroupLeaves; ++leaf) {
        int32_t least = std::numeric_limits<int32_t>::max(), most = std::numeric_limits<int32_t>::min();
        for (size_t i = 0; i < kLeafPoints; ++i) {
          const int32_t value = to_ordered(axes_[axis][leaf * size_t{kLeafPoints} + i]);
          least = lesser(least, value), most = greater(most, value);
        }
        corners[leaf][axis] = from_ordered(least);
        spans[leaf] = double{from_ordered(most)} - from_ordered(least);
        low = std::min<double>(low, from_ordered(least)), high = std::max<double>(high, from_ordered(most));
      }
      centre[axis] = static_cast<float>((low + high) / 2);
      half[axis] =
          std::nextafter(static_cast<float>(std::max(high - centre[axis], centre[axis] - low)), INFINITY);

      const double widest = *std::max_element(spans.begin(), spans.end());
      // A leaf's box is at least a step wide, so a flat group gets a tiny one.
      step[axis] = widest == 0 ? kLeastStep : common_step(axes_[axis]);
      if (step[axis] < kLeastStep || widest >= std::min(std::ldexp(double{step[axis]}, kWidestField), 1e38)) {
        raw = true;
        step[axis] = std::max(std::ldexp(1.0F, std::ilogb(widest) - 20), kLeastStep);  // for the boxes alone
      }
      for (uint32_t leaf = 0; leaf < kGroupLeaves; ++leaf) {
        leaves[leaf].extents |= Leaf::encode_extent(static_cast<float>(spans[leaf] / step[axis]))
                                << 10 * axis;
      }
    }
    uint32_t bits = 0;
    for (uint32_t leaf = 0; leaf < kGroupLeaves; ++leaf) {
      leaves[leaf].corner = {corners[leaf][0], corners[leaf][1], corners[leaf][2]};
      bits = std::max(bits, leaves[leaf].width(0) + leaves[leaf].width(1) + leaves[leaf].width(2));
    }
    group.box = {{centre[0], centre[1], centre[2]}, {half[0], half[1], half[2]}};
    group.step = {step[0], step[1], step[2]};
    group.bytes = raw || bits > 64 ? kRawBytes : bits > 48 ? 8 : std::max((bits + 7) / 8, 4U);
  }

  void store_positions(const Group& group, const Leaf* leaves, uint8_t* planes) {
    if (group.bytes == kRawBytes) {
      memcpy(planes, axes_.data(), sizeof axes_);
      return;
    }
    const Float3 per_step{1 / group.step.x, 1 / group.step.y, 1 / group.step.z};
    for (size_t first = 0; first < kGroupPoints; first += kLeafPoints) {
      const Leaf leaf = leaves[first / kLeafPoints];
      const uint32_t y_shift = leaf.width(0), z_shift = y_shift + leaf.width(1);
      const auto field = [](float offset) {
        return uint64_t{static_cast<uint32_t>(static_cast<int32_t>(offset))};
      };
      for (size_t i = first; i < first + kLeafPoints; ++i) {
        words_[i] = field((axes_[0][i] - leaf.corner.x) * per_step.x) |
                    field((axes_[1][i] - leaf.corner.y) * per_step.y) << y_shift |
                    field((axes_[2][i] - leaf.corner.z) * per_step.z) << z_shift;
      }
    }
    store_plane<uint32_t>(planes, 0);
    if (group.bytes == 5) store_plane<uint8_t>(planes + 4 * kGroupPoints, 32);
    if (group.bytes == 6) store_plane<uint16_t>(planes + 4 * kGroupPoints, 32);
    if (group.bytes == 8) store_plane<uint32_t>(planes + 4 * kGroupPoints, 32);
  }

  template <class T>
  void store_plane(uint8_t* __restrict plane, int shift) const {
    for (size_t i = 0; i < kGroupPoints; ++i) {
      const auto value = static_cast<T>(words_[i] >> shift);
      memcpy(plane + i * sizeof(T), &value, sizeof(T));
    }
  }

  static constexpr float kLeastStep = 0x1p-100F;

  const PointCloud& cloud_;
  const Paint& paint_;
  PackedCloud& packed_;
  std::atomic<uint32_t>& next_offset_;
  std::array<std::array<float, kGroupPoints>, 3> axes_;
  std::array<Rgb, kGroupPoints> colours_;
  std::array<uint64_t, kGroupPoints> words_;
};

}  // namespace

PackedCloud pack(const PointCloud& cloud, const Paint& paint, BigArray<uint32_t>& order, Progress& progress) {
  const size_t groups = (cloud.size() + kGroupPoints - 1) / kGroupPoints;
  progress.begin("Packing", groups);
  PackedCloud packed;
  packed.groups.resize(groups);
  packed.leaves.resize(groups * kGroupLeaves);
  packed.seeds.resize(groups * kGroupLeaves);
  // Room for the worst case: pages that stay untouched cost nothing.
  packed.positions.resize(groups * kGroupPoints * kRawBytes);
  constexpr size_t kSlack = 8;
  packed.colours.resize(groups * kGroupPoints * 3 + kSlack);
  std::fill(packed.colours.end() - kSlack, packed.colours.end(), 0);

  std::atomic<uint32_t> next_offset{0};
  parallel_ranges(groups, 16, [&](size_t begin, size_t end) {
    GroupPacker packer(cloud, paint, packed, next_offset);
    for (size_t group = begin; group < end; ++group) {
      vectorised([&] { packer.pack(group, order); });
      progress.advance(1);
    }
  });
  packed.positions.resize(size_t{next_offset} * kGroupPoints);
  return packed;
}

}  // namespace pixelrace
