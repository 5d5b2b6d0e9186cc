// What the host and a GPU share of sorting and packing a tile.
#pragma once

#include "cuda/kernels/clusters/layout.hpp"

namespace pixelrace {

/// A cut is planned from a sample, which is quicker and seldom holds a stray.
PR_HD size_t sampled_place(uint32_t sample, size_t count) {
  const uint32_t golden_fraction = sample * 0x9E3779B9U;
  return uint64_t{golden_fraction} * count >> 32;
}

/// How many slabs across the longest side of a box leave `cells` cells closest to cubes.
template <class Length>
PR_HD size_t slab_count(Length longest, Length middle, Length shortest, size_t cells) {
  if (longest == 0) return 2;
  const auto n = static_cast<Length>(cells);
  const Length side = greater(greater(longest / n, std::sqrt(longest * middle / n)),
                              std::cbrt(longest * middle * shortest / n));
  const auto most = static_cast<Length>(lesser<size_t>(cells, 8));
  return static_cast<size_t>(clamped<Length>(std::round(longest / side), 2, most));
}

/// Floats as integers of the same order. Compilers vectorise an integer minimum, but not a float one.
PR_HD int32_t flip_negative(int32_t bits) {
  return bits ^ static_cast<int32_t>(static_cast<uint32_t>(bits >> 31) >> 1);
}
PR_HD int32_t to_ordered(float value) { return flip_negative(static_cast<int32_t>(bits_of(value))); }
PR_HD float from_ordered(int32_t bits) { return float_of(static_cast<uint32_t>(flip_negative(bits))); }

/// The bits of the largest power of two that divides the value, less one: zero wraps, and is never the least.
PR_HD uint32_t step_code(float value) {
  const uint32_t bits = bits_of(value) & 0x7FFFFFFF;
  const uint32_t rest = (bits & 0x7FFFFF) != 0 ? bits & (bits - 1) : 0;
  return bits_of(float_of(bits) - float_of(rest)) - 1;
}

/// What is known of a group's points on one axis.
struct AxisSpans {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array is for the host alone
  float low[kGroupLeaves], high[kGroupLeaves];
  uint32_t least_step_code;
};

/// Finds the boxes, the steps and the size of a point, from the spans of the three axes.
PR_HD void measure_group(const AxisSpans* axes, Group& group, Leaf* leaves) {
  constexpr float kLeastStep = 0x1p-100F;
  bool raw = false;
  for (uint32_t leaf = 0; leaf < kGroupLeaves; ++leaf)
    leaves[leaf] = {{axes[0].low[leaf], axes[1].low[leaf], axes[2].low[leaf]}, 0};
  const auto measure = [&](int axis, float& centre, float& half, float& step) {
    const AxisSpans& spans = axes[axis];
    const auto span = [&](uint32_t leaf) { return double{spans.high[leaf]} - spans.low[leaf]; };
    double low = spans.low[0], high = spans.high[0], widest = 0;
    for (uint32_t leaf = 0; leaf < kGroupLeaves; ++leaf) {
      low = lesser<double>(low, spans.low[leaf]);
      high = greater<double>(high, spans.high[leaf]);
      widest = greater(widest, span(leaf));
    }
    centre = static_cast<float>((low + high) / 2);
    half = float_of(bits_of(std::fabs(static_cast<float>(greater(high - centre, centre - low)))) + 1);
    // A leaf's box is at least a step wide, so a flat group gets a tiny one.
    step = widest == 0 ? kLeastStep : float_of(spans.least_step_code + 1);
    if (step < kLeastStep || widest >= lesser(double{step} * (1 << kWidestField), 1e38)) {
      raw = true;
      step = greater(std::ldexp(1.0F, std::ilogb(widest) - 20), kLeastStep);  // for the boxes alone
    }
    const double per_step = 1.0 / step;
    for (uint32_t leaf = 0; leaf < kGroupLeaves; ++leaf)
      leaves[leaf].extents |= Leaf::encode_extent(static_cast<float>(span(leaf) * per_step)) << 10 * axis;
  };
  measure(0, group.box.centre.x, group.box.half.x, group.step.x);
  measure(1, group.box.centre.y, group.box.half.y, group.step.y);
  measure(2, group.box.centre.z, group.box.half.z, group.step.z);
  uint32_t bits = 0;
  for (uint32_t leaf = 0; leaf < kGroupLeaves; ++leaf)
    bits = greater(bits, leaves[leaf].width(0) + leaves[leaf].width(1) + leaves[leaf].width(2));
  group.bytes = raw || bits > 64 ? kRawBytes : bits > 48 ? 8 : greater((bits + 7) / 8, 4U);
}

/// Makes the insets of QuarterBoxes on one axis. They are rounded down, so that a box only grows.
class InsetEncoder {
 public:
  PR_HD InsetEncoder(const Box& group, int axis)
      : centre_(along(group.centre, axis)),
        half_(along(group.half, axis)),
        per_unit_(QuarterBoxes::kSide / (2 * half_)) {}

  PR_HD std::uint16_t operator()(float low, float high) const {
    return static_cast<std::uint16_t>(inset(low - centre_) | inset(centre_ - high) << 8);
  }

 private:
  PR_HD int inset(double from_centre) const {
    return static_cast<int>(clamped<double>((half_ + from_centre) * per_unit_, 0, QuarterBoxes::kSide));
  }

  double centre_, half_, per_unit_;
};

/// The reverse of LeafDecoder.
class LeafEncoder {
 public:
  PR_HD LeafEncoder(const Leaf& leaf, Float3 step)
      : corner_(leaf.corner),
        per_step_{1 / step.x, 1 / step.y, 1 / step.z},
        y_shift_(leaf.width(0)),
        z_shift_(leaf.width(0) + leaf.width(1)) {}

  PR_HD uint64_t operator()(Float3 p) const {
    const auto field = [](float offset) {
      return uint64_t{static_cast<uint32_t>(static_cast<int32_t>(offset))};
    };
    return field((p.x - corner_.x) * per_step_.x) | field((p.y - corner_.y) * per_step_.y) << y_shift_ |
           field((p.z - corner_.z) * per_step_.z) << z_shift_;
  }

 private:
  Float3 corner_, per_step_;
  uint32_t y_shift_, z_shift_;
};

}  // namespace pixelrace
