// Where a point lands. Every depth test on both back ends goes through these very operations.
#pragma once

#include "cuda/base/rounding.hpp"
#include "cuda/kernels/maps/distortion.hpp"

namespace pixelrace {

/// Only depths between these are drawn: not planes, just the range that `reciprocal` is exact in.
constexpr float kNearestDepth = 1e-30F;
constexpr float kFarthestDepth = 1e30F;

/// A pixel's nearest point: the depth's bits above the colour. Positive floats order as their bits do,
/// so the smaller cell is the nearer point and, at equal depth, the smaller RRGGBB.
using Cell = uint64_t;
constexpr Cell kEmptyCell = ~Cell{0};
constexpr uint32_t kEmptyDepth = ~0U;

PR_HD constexpr Cell make_cell(uint32_t depth, Rgb colour) { return Cell{depth} << 32 | colour; }
PR_HD constexpr uint32_t depth_of(Cell cell) { return static_cast<uint32_t>(cell >> 32); }
PR_HD constexpr Rgb colour_of(Cell cell) { return static_cast<Rgb>(cell); }

struct Row {
  float x, y, z, offset;
  PR_HD float operator()(Float3 p) const {
    return std::fma(x, p.x, std::fma(y, p.y, std::fma(z, p.z, offset)));
  }
  bool operator==(const Row&) const = default;
};

/// Pixels left <= x < right and top <= y < bottom, stored row by row.
struct PixelRect {
  int left, top, right, bottom;
  PR_HD int width() const { return right - left; }
  PR_HD int height() const { return bottom - top; }
  PR_HD size_t area() const { return static_cast<size_t>(width()) * height(); }
  PR_HD bool empty() const { return right <= left || bottom <= top; }
  PR_HD uint32_t index(int x, int y) const { return (y - top) * width() + (x - left); }
  PR_HD PixelRect grown(int by) const { return {left - by, top - by, right + by, bottom + by}; }
  bool operator==(const PixelRect&) const = default;
};

/// The pixel is (floor(u), floor(v)).
struct Projected {
  float u, v, depth;
};

struct Projection {
  /// Camera space, with x and y already multiplied by the focal lengths.
  Row to_x, to_y, to_depth;
  /// The rows take a point less this, which lies close to what the camera sees. Their rounding then grows
  /// with a point's distance from the camera, as a pixel does, and not with that from the origin.
  Float3 anchor;
  /// The principal point plus a half. Kept out of the rows so that a point on the axis lands exactly on it.
  float centre_x, centre_y;
  /// The width of a pixel in the cloud's units: at depth 1, or everywhere if orthographic.
  float pixel_width;
  bool orthographic;
  /// Points whose centres land here are drawn.
  PixelRect rect;

  PR_HD Projected operator()(Float3 p) const { return of_anchored(p - anchor); }
  PR_HD Projected of_anchored(Float3 p) const {
    const float depth = to_depth(p);
    const float shrink = orthographic ? 1.0F : reciprocal(depth);
    return {std::fma(to_x(p), shrink, centre_x), std::fma(to_y(p), shrink, centre_y), depth};
  }

  /// False for NaN. `&` rather than `&&` lets a CPU test many points at once.
  PR_HD bool sees(const Projected& q) const {
    return (static_cast<int>(q.depth >= kNearestDepth) & static_cast<int>(q.depth <= kFarthestDepth) &
            static_cast<int>(q.u >= static_cast<float>(rect.left)) &
            static_cast<int>(q.u < static_cast<float>(rect.right)) &
            static_cast<int>(q.v >= static_cast<float>(rect.top)) &
            static_cast<int>(q.v < static_cast<float>(rect.bottom))) != 0;
  }

  PR_HD uint32_t index(const Projected& q) const { return rect.index(floor_to_int(q.u), floor_to_int(q.v)); }
  PR_HD float pixel_width_at(float depth) const { return orthographic ? pixel_width : pixel_width * depth; }
  bool operator==(const Projection&) const = default;
};

/// How far from the axis the farthest corner of `rect` lies, on the plane z = 1.
PR_HD double corner_radius(double fx, double fy, double skew, double cx, double cy, const PixelRect& rect) {
  const double y = greater(cy - rect.top, rect.bottom - cy) / std::fabs(fy);
  const double x = (greater(cx - rect.left, rect.right - cx) + std::fabs(skew) * y) / std::fabs(fx);
  return std::sqrt(x * x + y * y);
}

/// It follows a projection whose rows leave the focal lengths out.
struct DistortingLens {
  Distortion distortion;
  float fx, fy, skew;

  /// Projects a point from which the projection's anchor has been taken off.
  PR_HD Projected distorted(const Projection& projection, Float3 p) const {
    const float depth = projection.to_depth(p), shrink = reciprocal(depth);
    const Ray<float> ray = distortion(Ray<float>{projection.to_x(p) * shrink, projection.to_y(p) * shrink});
    return {std::fma(fx, ray.x, std::fma(skew, ray.y, projection.centre_x)),
            std::fma(fy, ray.y, projection.centre_y), depth};
  }
  bool operator==(const DistortingLens&) const = default;
};

/// Where some points went, which tells why an image is empty.
struct LandingCounts {
  uint32_t behind, outside, landed;

  PR_HD void add(const Projection& projection, const Projected& q) {
    ++(projection.sees(q) ? landed : q.depth < kNearestDepth ? behind : outside);
  }
};

constexpr int kMaxPointSize = 128;

/// The pixels that a point covers around its centre. A nearer point covers all that a farther one with the
/// same centre does, so it is enough to find each centre's nearest point and spread that.
struct Splat {
  /// The size in pixels or, with `world_size`, its limit.
  int pixels = 1;
  /// The size in the cloud's units, or 0.
  float world_size = 0;
  bool round = false;

  PR_HD int size_at(const Projection& projection, float depth) const {
    if (world_size == 0) return pixels;
    const float wanted = std::ceil(world_size / projection.pixel_width_at(depth));
    const int size = static_cast<int>(clamped(wanted, 1.0F, static_cast<float>(pixels)));
    return round ? size | 1 : size;  // discs nest only if they share a centre
  }

  /// The most pixels that one point covers.
  size_t area() const { return static_cast<size_t>(pixels) * pixels; }

  /// How far outside the image a centre can be and still reach it.
  PR_HD int reach() const { return pixels / 2; }

  /// `column` and `row` count from the top left of the splat's square.
  PR_HD bool covers(int column, int row, int size) const {
    const int dx = 2 * column - (size - 1), dy = 2 * row - (size - 1);
    return !round || dx * dx + dy * dy <= size * size;
  }

  template <class Visit>
  PR_HD void for_each_pixel(int centre_x, int centre_y, int size, const PixelRect& image, Visit visit) const {
    const int left = centre_x - (size - 1) / 2, top = centre_y - (size - 1) / 2;
    for (int y = greater(top, image.top); y < lesser(top + size, image.bottom); ++y) {
      for (int x = greater(left, image.left); x < lesser(left + size, image.right); ++x) {
        if (covers(x - left, y - top, size)) visit(image.index(x, y));
      }
    }
  }
  bool operator==(const Splat&) const = default;
};

/// One point on one pixel.
struct Fragment {
  uint32_t pixel;
  uint32_t depth;  // the bits of a positive float, which order as the float does
  Rgb colour;
};

/// All that decides which pixels a cloud's points cover.
struct View {
  /// Its `rect` is the image grown by the splat's reach.
  Projection projection;
  Splat splat;
  PixelRect image;
  bool distorts = false;
  DistortingLens lens{};

  /// Each point covers only its centre, in an image that has the margin too.
  View of_centres() const { return {projection, {}, projection.rect, distorts, lens}; }

  /// A box whose footprint in this is empty has no point in the view. Through a lens that distorts, only what
  /// lies behind the camera is known to miss.
  Projection for_culling() const {
    if (!distorts) return projection;
    Projection in_front = projection;
    in_front.to_x = in_front.to_y = {};
    in_front.centre_x = static_cast<float>(image.left) + 0.5F;
    in_front.centre_y = static_cast<float>(image.top) + 0.5F;
    return in_front;
  }

  template <class Visit>
  PR_HD void for_each_fragment(const Point& point, Visit visit) const {
    const Float3 p{point.x, point.y, point.z};
    const Projected q = distorts ? lens.distorted(projection, p - projection.anchor) : projection(p);
    if (!projection.sees(q)) return;
    const int x = floor_to_int(q.u), y = floor_to_int(q.v);
    if (splat.pixels == 1) return visit(Fragment{image.index(x, y), bits_of(q.depth), point.colour});
    splat.for_each_pixel(x, y, splat.size_at(projection, q.depth), image, [&](uint32_t pixel) {
      visit(Fragment{pixel, bits_of(q.depth), point.colour});
    });
  }
  bool operator==(const View&) const = default;
};

}  // namespace pixelrace
