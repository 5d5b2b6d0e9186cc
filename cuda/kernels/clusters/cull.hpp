// Conservative bounds on where a box's points can land, rounding included. A cluster is skipped only if
// the plain kernel would have drawn nothing from it, so culling never changes a byte.
//
// With e = 2^-24, the relative error of one operation:
//
// 1. A row is three fmas. Every partial sum is at most M = |row| . (|centre| + |anchor| + half) + |offset|,
//    so with the anchor taken off, a point or the centre is computed within 4eM of its true value. Building
//    the box moves it by at most 2eM, and summing |row| . half loses at most 3eM. That is 13eM in all;
//    `Slack` allows 16eM.
// 2. For any number s, X/Z - s = (X - sZ)/Z. With s near the centre's X/Z, the numerator is at most
//    |row_x - s row_z| . half, plus both rows' slack (the second times |s|), plus a residue of 2e|X| that
//    the spare 3eM covers. Dividing by the least Z bounds X/Z - s. Forming row_x - s row_z in one fma
//    keeps its error relative, even where the terms cancel.
// 3. What is left is relative: a dozen roundings in the radius, and two in each of the point's and the
//    centre's u. Widening by 32e (radius + |s| + |principal point|) covers them.
//
// Each comparison is written so that an overflow or a NaN keeps the cluster.
#pragma once

#include "cuda/kernels/clusters/layout.hpp"
#include "cuda/kernels/projection.hpp"

namespace pixelrace {

PR_HD float spread(float x, float y, float z, Float3 half) {
  return std::fma(std::fabs(x), half.x, std::fma(std::fabs(y), half.y, std::fabs(z) * half.z));
}

/// A NaN gives the limit. Each back end gets the form that is one instruction there.
#ifdef __CUDA_ARCH__
PR_HD float at_least(float value, float limit) { return fmaxf(value, limit); }
PR_HD float at_most(float value, float limit) { return fminf(value, limit); }
#else
PR_HD float at_least(float value, float limit) { return greater(value, limit); }
PR_HD float at_most(float value, float limit) { return lesser(value, limit); }
#endif

/// The rounding that each row can suffer anywhere in a group, or in the slightly larger boxes of its leaves.
struct Slack {
  float x, y, depth;

  Slack() = default;
  PR_HD Slack(const Projection& projection, const Group& group) {
    // A leaf's extent is rounded up by a 32nd, and is at least a step.
    const auto reach = [&](int axis) {
      return std::fabs(along(group.box.centre, axis)) + std::fabs(along(projection.anchor, axis)) +
             std::fma(along(group.box.half, axis), 1.25F, 2 * along(group.step, axis));
    };
    const Float3 size{reach(0), reach(1), reach(2)};
    // The constant stands in for underflow, where errors stop being relative.
    const auto of = [&](const Row& row) {
      return std::fma(spread(row.x, row.y, row.z, size) + std::fabs(row.offset), 0x1p-20F, 1e-37F);
    };
    x = of(projection.to_x);
    y = of(projection.to_y);
    depth = of(projection.to_depth);
  }
};

struct Footprint {
  /// Holds the pixel of every point that is drawn; empty if none is.
  PixelRect pixels;
  /// No drawn point is nearer or farther.
  float nearest, farthest;
  /// Every point is drawn, so none needs a test of its own. An int, since a bool here stops g++ from
  /// testing many boxes at once.
  int whole;
};

/// `kIsInView` leaves out the tests, for a leaf of a group that is_well_in_view.
template <bool kIsInView = false>
PR_HD Footprint footprint(const Projection& projection, const Box& box, const Slack& slack) {
  const Row& z = projection.to_depth;
  const Float3 centre = box.centre - projection.anchor;
  const float depth = z(centre);
  const float depth_radius = spread(z.x, z.y, z.z, box.half) + slack.depth;
  const float nearest = depth - depth_radius, farthest = depth + depth_radius;
  // A box that reaches behind the camera can land anywhere.
  const bool in_front =
      (static_cast<int>(nearest >= kNearestDepth) & static_cast<int>(farthest <= kFarthestDepth)) != 0;

  const float shrink = projection.orthographic ? 1.0F : reciprocal(depth);
  const float most_shrink = projection.orthographic ? 1.0F : reciprocal(nearest);
  int whole = 1;
  const auto span = [&](const Row& row, float row_slack, float principal, int low, int high, int& first,
                        int& end) {
    const float s = row(centre) * shrink;
    const float k = projection.orthographic ? 0.0F : -s;
    const float numerator =
        spread(std::fma(k, z.x, row.x), std::fma(k, z.y, row.y), std::fma(k, z.z, row.z), box.half) +
        std::fma(std::fabs(k), slack.depth, row_slack);
    const float tight = numerator * most_shrink;
    const float radius = std::fma(tight + std::fabs(s) + std::fabs(principal), 0x1p-19F, tight);
    if (kIsInView) {
      first = greater(floor_to_int((s + principal) - radius), low);
      end = lesser(floor_to_int((s + principal) + radius) + 1, high);
      return;
    }
    const auto lowest = static_cast<float>(low), highest = static_cast<float>(high);
    const float from = in_front ? (s + principal) - radius : lowest;
    const float to = in_front ? (s + principal) + radius : highest;
    whole = from >= lowest ? whole : 0;
    whole = to < highest ? whole : 0;  // never so for a box that is not in front
    first = floor_to_int(at_most(at_least(from, lowest), highest));
    end = floor_to_int(at_least(at_most(to, highest - 1), lowest - 1)) + 1;
  };
  const PixelRect& rect = projection.rect;
  PixelRect pixels{};
  span(projection.to_x, slack.x, projection.centre_x, rect.left, rect.right, pixels.left, pixels.right);
  span(projection.to_y, slack.y, projection.centre_y, rect.top, rect.bottom, pixels.top, pixels.bottom);
  if (kIsInView) return {pixels, nearest, farthest, 1};
  pixels.right = farthest < kNearestDepth ? pixels.left : pixels.right;
  return {pixels, greater(nearest, kNearestDepth), farthest, whole};
}

/// Whether all of a group's points are drawn, and its leaves' boxes are as far from the limits of depth and
/// of floor_to_int as they need to be. Those boxes reach out of the group's by a 32nd of their size, or a
/// step.
PR_HD bool is_well_in_view(const Projection& projection, const Group& group, const Footprint& seen) {
  const auto reach_of_a_step = [&](const Row& row) { return spread(row.x, row.y, row.z, group.step); };
  const float across = greater(reach_of_a_step(projection.to_x), reach_of_a_step(projection.to_y));
  return seen.whole != 0 && seen.nearest > 1e-20F && seen.farthest < lesser(1.5F * seen.nearest, 1e20F) &&
         reach_of_a_step(projection.to_depth) < 0x1p-6F * seen.nearest &&
         across < 64 * (projection.orthographic ? 1.0F : seen.nearest) &&
         std::fabs(projection.centre_x) + std::fabs(projection.centre_y) < 0x1p17F;
}

}  // namespace pixelrace
