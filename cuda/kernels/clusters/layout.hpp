// The packed form of a tile. Points lie in compact leaves of 64, and leaves in compact groups of 32.
// A point is its leaf's corner plus a whole number of the group's steps on each axis, with no loss.
#pragma once

#include "cuda/base/basics.hpp"

namespace pixelrace {

constexpr uint32_t kLeafPoints = 64;
constexpr uint32_t kGroupLeaves = 32;
constexpr uint32_t kLeafQuarters = 4, kQuarterPoints = kLeafPoints / kLeafQuarters;
/// Even the smallest file takes the memory of a whole group.
constexpr uint32_t kGroupPoints = kLeafPoints * kGroupLeaves;
/// Which point of a leaf is its seed.
constexpr uint32_t kSeedPlace = kLeafPoints / 2;
constexpr uint32_t kTileGroups = 2048;
constexpr uint32_t kMostTilePoints = kGroupPoints * kTileGroups;

/// The size of a group whose points fit no grid, and stay three floats.
constexpr uint32_t kRawBytes = 12;
/// A float holds every whole number of this many bits.
constexpr uint32_t kWidestField = 24;

struct Box {
  Float3 centre, half;
};

struct alignas(16) Group {
  Box box;
  /// Powers of two.
  Float3 step;
  /// Where its positions start, in units of kGroupPoints bytes. They are stored in planes: a 32-bit word
  /// for every point, then for every point the 1, 2 or 4 further bytes (for raw points, y and then z).
  uint32_t offset;
  /// 4, 5, 6, 8 or kRawBytes for each point.
  uint32_t bytes;
  /// The last group is filled up with copies of its last point.
  uint32_t points;
};

struct alignas(16) Leaf {
  Float3 corner;
  /// For each axis, the largest offset as a 10-bit float: 5 bits of exponent and 5 of mantissa, cut off.
  uint32_t extents;

  PR_HD static uint32_t encode_extent(float steps) {
    return (bits_of(greater(steps, 1.0F)) - bits_of(1.0F)) >> 18;
  }
  /// The number of bits in that axis's field.
  PR_HD uint32_t width(int axis) const { return (extents >> (10 * axis + 5) & 31) + 1; }
  /// More than half of any offset on that axis.
  PR_HD float half_extent(int axis) const {
    return float_of((((extents >> 10 * axis & 1023) + 1) << 18) + bits_of(0.5F));
  }

  PR_HD Box box(Float3 step) const {
    const Float3 half{half_extent(0) * step.x, half_extent(1) * step.y, half_extent(2) * step.z};
    return {{corner.x + half.x, corner.y + half.y, corner.z + half.z}, half};
  }
};

/// A box for each quarter of each of a group's leaves.
struct alignas(16) QuarterBoxes {
  /// The side of the group's box, in the units of an inset.
  static constexpr uint32_t kSide = 255;

  /// For each axis, quarter and leaf, how far its points keep from the low face of the group's box and, in
  /// the upper byte, from the high face.
  std::uint16_t insets[3][kLeafQuarters][kGroupLeaves];  // NOLINT(modernize-avoid-c-arrays): for a GPU too
};

/// Unpacks the points of one leaf. Each fma is exact, since its result is a float that the file held.
class LeafDecoder {
 public:
  PR_HD LeafDecoder(const Leaf& leaf, Float3 step)
      : corner_(leaf.corner),
        step_(step),
        y_shift_(leaf.width(0)),
        z_shift_(leaf.width(0) + leaf.width(1)),
        x_mask_(~0U >> (32 - leaf.width(0))),
        y_mask_(~0U >> (32 - leaf.width(1))) {}

  /// `Word` is 32 bits wide for groups of 4 bytes a point, and otherwise 64.
  template <class Word>
  PR_HD Float3 operator()(Word word) const {
    const auto x = static_cast<int>(static_cast<uint32_t>(word) & x_mask_);
    const auto y = static_cast<int>(static_cast<uint32_t>(word >> y_shift_) & y_mask_);
    const auto z = static_cast<int>(word >> z_shift_);
    return {std::fma(static_cast<float>(x), step_.x, corner_.x),
            std::fma(static_cast<float>(y), step_.y, corner_.y),
            std::fma(static_cast<float>(z), step_.z, corner_.z)};
  }

 private:
  Float3 corner_, step_;
  uint32_t y_shift_, z_shift_, x_mask_, y_mask_;
};

template <class T>
PR_HD T element(const uint8_t* plane, size_t index) {
#ifdef __CUDA_ARCH__
  return reinterpret_cast<const T*>(plane)[index];
#else
  T value;
  memcpy(&value, plane + index * sizeof(T), sizeof(T));
  return value;
#endif
}

/// Point `index` of the group whose positions start at `planes`.
template <uint32_t kBytes>
PR_HD Float3 read_position(const uint8_t* planes, const LeafDecoder& decode, size_t index) {
  const uint8_t* upper = planes + 4 * kGroupPoints;
  const auto low = element<uint32_t>(planes, index);
  if constexpr (kBytes == 4) {
    return decode(low);
  } else if constexpr (kBytes == 5) {
    return decode(uint64_t{element<uint8_t>(upper, index)} << 32 | low);
  } else if constexpr (kBytes == 6) {
    return decode(uint64_t{element<std::uint16_t>(upper, index)} << 32 | low);
  } else if constexpr (kBytes == 8) {
    return decode(uint64_t{element<uint32_t>(upper, index)} << 32 | low);
  } else {
    return {float_of(low), element<float>(upper, index), element<float>(upper, kGroupPoints + index)};
  }
}

template <uint32_t kBytes>
struct PointBytes {
  static constexpr uint32_t kValue = kBytes;
};

/// Calls `visit` with a group's size as a compile-time constant.
template <class Visit>
PR_HD void with_point_bytes(uint32_t bytes, Visit visit) {
  if (bytes == 4) return visit(PointBytes<4>{});
  if (bytes == 5) return visit(PointBytes<5>{});
  if (bytes == 6) return visit(PointBytes<6>{});
  if (bytes == 8) return visit(PointBytes<8>{});
  visit(PointBytes<kRawBytes>{});
}

/// Where the arrays of a tile lie in its one block of bytes.
struct TileLayout {
  uint32_t points = 0;
  bool has_colours = false;

  PR_HD uint32_t group_count() const { return static_cast<uint32_t>(blocks_for(points, kGroupPoints)); }
  PR_HD size_t padded_points() const { return size_t{group_count()} * kGroupPoints; }
  /// Colours are read as whole words, hence the slack.
  PR_HD size_t colour_bytes() const { return 3 * padded_points() + 256; }

  /// The block begins with the order: for each packed point, its 32-bit place among those that were packed.
  PR_HD size_t colours() const { return 4 * padded_points(); }
  /// From here on is the tile's shape.
  PR_HD size_t leaves() const { return colours() + (has_colours ? colour_bytes() : 0); }
  PR_HD size_t quarters() const { return leaves() + sizeof(Leaf) * kGroupLeaves * group_count(); }
  PR_HD size_t seeds() const { return quarters() + sizeof(QuarterBoxes) * group_count(); }
  PR_HD size_t groups() const { return seeds() + sizeof(Float3) * kGroupLeaves * group_count(); }
  PR_HD size_t positions() const { return groups() + blocks_for(sizeof(Group) * group_count(), 256) * 256; }
  PR_HD size_t most_bytes() const { return positions() + kRawBytes * padded_points(); }
};

/// A bit for each point of a leaf, set if it is shown.
using LeafMask = uint64_t;
constexpr LeafMask kWholeLeaf = ~LeafMask{0};

/// A packed tile in a back end's memory.
struct alignas(16) ClusterArrays {
  const Group* groups;
  const Leaf* leaves;
  const uint8_t* positions;
  /// Three bytes a point, blue first, and some slack.
  const uint8_t* colours;
  /// One real point of each leaf.
  const Float3* seeds;
  /// One for each group.
  const QuarterBoxes* quarters;
  /// 0 for a tile that is all hidden.
  uint32_t group_count;
  /// Which of a frame's projections is for its origin and scale.
  uint32_t site;
  /// One for each leaf; null unless some of the points are hidden and some are not.
  const LeafMask* masks;

  /// `shape` is where the block's bytes from layout.leaves() on are.
  static ClusterArrays in(const TileLayout& layout, const uint8_t* shape, const uint8_t* colours) {
    const auto at = [&](size_t offset) { return shape + (offset - layout.leaves()); };
    return {reinterpret_cast<const Group*>(at(layout.groups())),
            reinterpret_cast<const Leaf*>(shape),
            at(layout.positions()),
            colours,
            reinterpret_cast<const Float3*>(at(layout.seeds())),
            reinterpret_cast<const QuarterBoxes*>(at(layout.quarters())),
            layout.group_count()};
  }

  PR_HD LeafMask mask_of(size_t leaf) const { return masks != nullptr ? masks[leaf] : kWholeLeaf; }
  PR_HD bool shows(size_t point) const {
    return group_count > 0 && (mask_of(point / kLeafPoints) >> point % kLeafPoints & 1) != 0;
  }

  PR_HD const uint8_t* planes(const Group& group) const {
    return positions + size_t{group.offset} * kGroupPoints;
  }

  /// They must all be of one leaf.
  PR_HD void read_positions(size_t first, size_t count, Float3* places) const {
    const Group& group = groups[first / kGroupPoints];
    const LeafDecoder decode(leaves[first / kLeafPoints], group.step);
    with_point_bytes(group.bytes, [&](auto bytes) {
      for (size_t i = 0; i < count; ++i)
        places[i] = read_position<decltype(bytes)::kValue>(planes(group), decode, first % kGroupPoints + i);
    });
  }

  PR_HD Float3 position(size_t point) const {
    Float3 p{};
    read_positions(point, 1, &p);
    return p;
  }

  bool operator==(const ClusterArrays&) const = default;
};

PR_HD Rgb colour_at(const uint8_t* bytes) {
#ifdef __CUDA_ARCH__
  const auto address = reinterpret_cast<size_t>(bytes);
  const auto* words = reinterpret_cast<const uint32_t*>(address & ~size_t{3});
  return __funnelshift_r(__ldcs(words), __ldcs(words + 1), static_cast<uint32_t>(address) * 8) & 0xFFFFFF;
#else
  return element<uint32_t>(bytes, 0) & 0xFFFFFF;
#endif
}

}  // namespace pixelrace
