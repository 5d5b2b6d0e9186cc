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
// 4. A quarter's box keeps some way inside each face of its group's. Its bounds are the group's, each moved
//    in by a weighted sum of three such insets (quarters.hpp). Let N be the numerator's linear part at a
//    point, L = |row_x - s row_z| . half its limit, and Z0 the centre's depth. 1/Z is convex, so it is no
//    further from 1/Z0 than at the least Z, and N/Z >= -L/(least Z) + (N + L)/Z0. The first term is in the
//    group's bound already, and N + L is at least the sum of the insets times the slopes. Likewise for the
//    upper bound, and for depth, which is linear. The weights are lowered by 256e and rounded down, which
//    covers their own roundings and those of the insets. The sums are of integers, and exact.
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

/// Where a box's points can land along one of the image's axes.
struct ImageSpan {
  float from, to;
  /// The row of the numerator X - sZ.
  Float3 slopes;
};

/// A box in camera space.
struct ProjectedBox {
  float nearest, farthest;
  /// What perspective multiplies by at its centre.
  float shrink;
  /// These hold only if it is in front of the camera.
  ImageSpan columns, rows;
};

PR_HD ProjectedBox project_box(const Projection& projection, const Box& box, const Slack& slack) {
  const Row& z = projection.to_depth;
  const Float3 centre = box.centre - projection.anchor;
  const float depth = z(centre);
  const float depth_radius = spread(z.x, z.y, z.z, box.half) + slack.depth;
  const float nearest = depth - depth_radius;
  const float shrink = projection.orthographic ? 1.0F : reciprocal(depth);
  const float most_shrink = projection.orthographic ? 1.0F : reciprocal(nearest);
  const auto span = [&](const Row& row, float row_slack, float principal) {
    const float s = row(centre) * shrink;
    const float k = projection.orthographic ? 0.0F : -s;
    const float along_x = std::fma(k, z.x, row.x), along_y = std::fma(k, z.y, row.y),
                along_z = std::fma(k, z.z, row.z);
    const float numerator =
        spread(along_x, along_y, along_z, box.half) + std::fma(std::fabs(k), slack.depth, row_slack);
    const float tight = numerator * most_shrink;
    const float radius = std::fma(tight + std::fabs(s) + std::fabs(principal), 0x1p-19F, tight);
    return ImageSpan{(s + principal) - radius, (s + principal) + radius, {along_x, along_y, along_z}};
  };
  return {nearest, depth + depth_radius, shrink, span(projection.to_x, slack.x, projection.centre_x),
          span(projection.to_y, slack.y, projection.centre_y)};
}

/// `kIsInView` leaves out the tests, for a leaf of a group that is_well_in_view.
template <bool kIsInView = false>
PR_HD Footprint footprint(const Projection& projection, const Box& box, const Slack& slack) {
  const ProjectedBox seen = project_box(projection, box, slack);
  const float nearest = seen.nearest, farthest = seen.farthest;
  // A box that reaches behind the camera can land anywhere.
  const bool in_front =
      (static_cast<int>(nearest >= kNearestDepth) & static_cast<int>(farthest <= kFarthestDepth)) != 0;
  int whole = 1;
  const auto clip = [&](const ImageSpan& span, int low, int high, int& first, int& end) {
    if (kIsInView) {
      first = greater(floor_to_int(span.from), low);
      end = lesser(floor_to_int(span.to) + 1, high);
      return;
    }
    const auto lowest = static_cast<float>(low), highest = static_cast<float>(high);
    const float from = in_front ? span.from : lowest;
    const float to = in_front ? span.to : highest;
    whole = from >= lowest ? whole : 0;
    whole = to < highest ? whole : 0;  // never so for a box that is not in front
    first = floor_to_int(at_most(at_least(from, lowest), highest));
    end = floor_to_int(at_least(at_most(to, highest - 1), lowest - 1)) + 1;
  };
  const PixelRect& rect = projection.rect;
  PixelRect pixels{};
  clip(seen.columns, rect.left, rect.right, pixels.left, pixels.right);
  clip(seen.rows, rect.top, rect.bottom, pixels.top, pixels.bottom);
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
