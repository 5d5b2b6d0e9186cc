// Where a group's points can land, rounding included, so that skipping a group never changes a byte.
//
// With e = 2^-24: taking the anchor off and a row's three fmas each round once, and no partial sum passes
// M = |row| . |point - anchor| + |offset|. So a row is within 4eM of its true value. X/Z then moves by at
// most (X's slack + |X/Z| Z's slack) / Z, and the reciprocal and the last fma add e |X/Z| and e |u|. All of
// this is worked out in double, and each 4e is taken as 5e to cover that and the terms of second order.
//
// Each comparison is written so that an overflow or a NaN keeps the group.
#pragma once

#include "cuda/kernels/maps/point_list.hpp"

namespace pixelrace {

constexpr double kRowRounding = 5 * 0x1p-24;

PR_HD Double3 magnitudes(Double3 p) { return {std::fabs(p.x), std::fabs(p.y), std::fabs(p.z)}; }

/// A row of the projection, about a group's centre.
struct Slope {
  Double3 direction;
  double at_centre, slack;

  PR_HD double spread(Double3 half) const { return dot(magnitudes(direction), half); }
  PR_HD Slope plus(double times, const Slope& other) const {
    return {direction + other.direction * times, at_centre + other.at_centre * times, 0};
  }
};

struct ScreenBounds {
  /// The least and the greatest u or v, and how far rounding moves one.
  struct Span {
    double from, to, slack;
  };
  Slope x, y, z;
  double nearest, farthest;
  /// These hold only if is_in_front().
  Span u, v;

  PR_HD ScreenBounds(const Projection& projection, const GroupBounds& bounds) {
    const Double3 centre = bounds.centre - as_doubles(projection.anchor);
    const auto slope = [&](const Row& row) {
      const Double3 direction{row.x, row.y, row.z};
      const double most =
          dot(magnitudes(direction), magnitudes(centre) + bounds.half) + std::fabs(row.offset);
      // The constant stands in for underflow, where errors stop being relative.
      const double underflow = 1e-44 * (4 + dot(magnitudes(direction), {1, 1, 1}));
      return Slope{direction, dot(direction, centre) + row.offset, kRowRounding * most + underflow};
    };
    x = slope(projection.to_x);
    y = slope(projection.to_y);
    z = slope(projection.to_depth);
    const double depth_radius = z.spread(bounds.half) + z.slack;
    nearest = z.at_centre - depth_radius;
    farthest = z.at_centre + depth_radius;
    const auto span = [&](const Slope& row, double principal) {
      const double middle = row.at_centre / z.at_centre;
      const double radius = row.plus(-middle, z).spread(bounds.half) / nearest;
      const double most = std::fabs(middle) + radius;
      const double slack =
          (row.slack + most * z.slack) / nearest + kRowRounding / 4 * (2 * most + std::fabs(principal));
      return Span{middle + principal - radius - slack, middle + principal + radius + slack, slack};
    };
    u = span(x, projection.centre_x);
    v = span(y, projection.centre_y);
  }

  PR_HD bool is_in_front() const { return nearest > 1e-20 && farthest < 1e20; }

  /// Through a lens that distorts, only what lies behind the camera is known to miss.
  PR_HD bool misses(const PixelRect& rect, bool distorts) const {
    if (farthest < kNearestDepth) return true;
    return !distorts && is_in_front() &&
           (u.to < rect.left || u.from >= rect.right || v.to < rect.top || v.from >= rect.bottom);
  }
};

}  // namespace pixelrace
