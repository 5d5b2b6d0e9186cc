// Bounds for the quarters of a group's leaves, at three integer instructions each. Step 4 of the proof in
// cull.hpp shows that they are conservative.
#pragma once

#include "cuda/kernels/clusters/cull.hpp"

namespace pixelrace {

/// The insets of QuarterBoxes for two quarters, the first in the low half of each word.
struct InsetPair {
  uint32_t x, y, z;
};

/// The weights of a quarter's insets from one face on each axis.
struct InsetWeights {
  /// 16 bits for the low face, and above them 16 for the high face. One of the two is zero.
  uint32_t x, y, z;

  /// Their sum is how far a linear function lies above its least value in the group's box. From that box's
  /// centre to its high faces, the function rises by `scale` times `rises`.
  PR_HD static InsetWeights of(Float3 rises, float scale) {
    const auto weights = [scale](float rise) {
      constexpr float kPerHalf = (1 - 0x1p-16F) * 2 / QuarterBoxes::kSide;
      const auto weight =
          static_cast<uint32_t>(floor_to_int(at_most(std::fabs(rise) * scale * kPerHalf, 0xFFFF)));
      return rise > 0 ? weight : weight << 16;
    };
    return {weights(rises.x), weights(rises.y), weights(rises.z)};
  }

  /// Their sum is how far that function lies below its greatest value.
  PR_HD InsetWeights mirrored() const {
    const auto swapped = [](uint32_t weights) { return weights << 16 | weights >> 16; };
    return {swapped(x), swapped(y), swapped(z)};
  }

  PR_HD uint32_t sum(InsetPair pair, bool second, uint32_t start) const {
    const auto add = [second](uint32_t weights, uint32_t insets, uint32_t sum) {
#ifdef __CUDA_ARCH__
      return second ? __dp2a_hi(weights, insets, sum) : __dp2a_lo(weights, insets, sum);
#else
      const uint32_t own = second ? insets >> 16 : insets;
      return sum + (weights & 0xFFFF) * (own & 0xFF) + (weights >> 16) * (own >> 8 & 0xFF);
#endif
    };
    return add(x, pair.x, add(y, pair.y, add(z, pair.z, start)));
  }
};

/// Where a quarter's points can land.
struct QuarterFootprint {
  /// How many columns or rows on each side of the group's footprint it keeps clear of.
  uint32_t left, top, right, bottom;
  /// The bits of each depth exceed those of the group's nearest by at least this, which has kDepthShift bits
  /// after the point.
  uint32_t behind;
};

class alignas(16) QuarterBounds {
 public:
  static constexpr int kDepthShift = 12;
  /// The bits of a group's depths must differ by less than this.
  static constexpr uint32_t kDepthRange = (1U << (32 - kDepthShift)) - 2;

  PR_HD static bool suits(const Footprint& group) {
    return group.whole != 0 && bits_of(group.farthest) - bits_of(group.nearest) < kDepthRange;
  }

  QuarterBounds() = default;
  /// `pixels` are those of the group's footprint, which must suit.
  PR_HD QuarterBounds(const Projection& projection, const Group& group, const PixelRect& pixels) {
    const ProjectedBox seen = project_box(projection, group.box, Slack(projection, group));
    const auto rises = [&](float x, float y, float z, float scale) {
      return Float3{x * group.box.half.x * scale, y * group.box.half.y * scale, z * group.box.half.z * scale};
    };
    const auto set = [&](const ImageSpan& span, int first, int end, Side& before, Side& after) {
      // One unit less covers the subtraction's rounding, and a point that lies exactly on a pixel's border.
      const auto gap = [](float width) {
        return static_cast<uint32_t>(greater(floor_to_int(width * kPixel) - 1, 0));
      };
      before = {InsetWeights::of(rises(span.slopes.x, span.slopes.y, span.slopes.z, seen.shrink), kPixel),
                gap(span.from - static_cast<float>(first))};
      after = {before.weights.mirrored(), gap(static_cast<float>(end) - span.to)};
    };
    set(seen.columns, pixels.left, pixels.right, left_, right_);
    set(seen.rows, pixels.top, pixels.bottom, top_, bottom_);

    // Floats lie furthest apart at the far end, so the bits of a depth rise by at least so much a unit.
    const float bits_per_unit =
        float_of(bits_of(0x1p23F) + bits_of(1.0F) - (bits_of(seen.farthest) & 0xFFU << 23));
    depth_multiplier_ = ((bits_of(seen.farthest) - bits_of(seen.nearest)) >> 11) + 1;
    const Row& z = projection.to_depth;
    depth_ = InsetWeights::of(rises(z.x, z.y, z.z, bits_per_unit),
                              (1 << kDepthShift) * reciprocal(static_cast<float>(depth_multiplier_)));
  }

  PR_HD QuarterFootprint operator()(InsetPair pair, bool second) const {
    const auto clear = [&](const Side& side) { return side.weights.sum(pair, second, side.gap) / kPixel; };
    return {clear(left_), clear(top_), clear(right_), clear(bottom_),
            depth_.sum(pair, second, 0) * depth_multiplier_};
  }

 private:
  /// A pixel, in the units of a Side.
  static constexpr uint32_t kPixel = 1 << 16;

  struct Side {
    InsetWeights weights;
    /// From the edge of the footprint's pixels to the group's own bound.
    uint32_t gap;
  };

  Side left_, top_, right_, bottom_;
  InsetWeights depth_;
  /// The depth's weights are divided by this, to fit their 16 bits.
  uint32_t depth_multiplier_;
};

}  // namespace pixelrace
