// Lists the groups that a camera may see, and works out for the dense ones how far a sketch can mislead.
//
// A sketch's u is counted from its patch's left edge: (X + (centre_x - left) Z) / Z, whose terms are small.
// It differs from the u that the point itself gets by at most the sum of
//   - the point's own rounding, which ScreenBounds allows for;
//   - the sketch's error, and the rounding of its rows, in the numerator and (times u) in Z, over Z;
//   - 2^-13, for an approximate reciprocal and the last fma, with u below 64.
#pragma once

#include "cuda/kernels/maps/reach.hpp"
#include "cuda/tuned/maps/loose_points.cuh"

namespace pixelrace {

/// A group that covers more has too many winners for sifting to pay.
constexpr int kPatchPixels = 512;
/// Four times the width must fit a byte.
constexpr int kPatchSide = 63;

struct alignas(16) SiftingPlan {
  uint32_t group, camera;
  /// Without a width, all of the group's points are drawn.
  int width, height;
  int left, top;
  /// A power of two. A sketch's u or v is no farther from its point's.
  float pixel_error;
  /// Twice as much as a sketch's depth can be from its point's, in steps of a float's bits.
  uint32_t margin;
  /// Of a sketch's numbers. They are scaled by a power of two, to keep their weights within a float's range.
  Row to_u, to_v, to_depth;
  /// What that scaling adds to a depth's bits.
  uint32_t depth_shift;
  /// No point's depth has lower bits.
  uint32_t nearest;
};

__device__ __forceinline__ void plan_patch(const Projection& projection, const GroupBounds& bounds,
                                           const ScreenBounds& reach, SiftingPlan& plan) {
  constexpr double kMostPixelError = 1.0 / 16, kBorder = 3 * kMostPixelError;
  if (!reach.is_in_front() || !(reach.farthest < 1.25 * reach.nearest)) return;
  const double left = floor(reach.u.from - kBorder), width = floor(reach.u.to + kBorder) + 1 - left;
  const double top = floor(reach.v.from - kBorder), height = floor(reach.v.to + kBorder) + 1 - top;
  if (!(width <= kPatchSide && height <= kPatchSide && width * height <= kPatchPixels)) return;

  const uint32_t nearest = bits_of(__double2float_rd(reach.nearest)), power = nearest & 0x7F800000;
  const double shrink = 0x1p-40 / float_of(power);
  const auto sketched = [&](const Slope& slope, Row& row) {
    const Double3 scale = Sketch::scale(bounds), d = slope.direction;
    const Double3 weights{d.x * scale.x, d.y * scale.y, d.z * scale.z};
    const double offset = slope.at_centre - dot(weights, Sketch::middle());
    const Float3 narrow = as_floats(weights * shrink);
    row = {narrow.x, narrow.y, narrow.z, static_cast<float>(offset * shrink)};
    return slope.spread(Sketch::error(bounds)) +
           kRowRounding * (2 * slope.spread(bounds.half) + fabs(offset));
  };
  const double z_error = sketched(reach.z, plan.to_depth), least = reach.nearest - z_error;
  const double u_error = sketched(reach.x.plus(projection.centre_x - left, reach.z), plan.to_u);
  const double v_error = sketched(reach.y.plus(projection.centre_y - top, reach.z), plan.to_v);
  const double u_pixel_error = reach.u.slack + (u_error + width * z_error) / least + 0x1p-13;
  const double v_pixel_error = reach.v.slack + (v_error + height * z_error) / least + 0x1p-13;
  if (!(u_pixel_error < kMostPixelError && v_pixel_error < kMostPixelError)) return;

  plan.left = left;
  plan.top = top;
  plan.width = width;
  plan.height = height;
  plan.pixel_error =
      float_of((bits_of(__double2float_ru(fmax(u_pixel_error, v_pixel_error))) + 0x7FFFFF) & 0x7F800000);
  plan.nearest = nearest;
  plan.depth_shift = bits_of(0x1p-40F) - power;
  // Floats are closest together at the least depth.
  const double step = float_of(bits_of(__double2float_rd(least)) & 0x7F800000) * 0x1p-23;
  plan.margin = static_cast<uint32_t>(2 * (z_error + reach.z.slack) / step) + 1;
}

/// A thread for each camera and group.
__global__ void plan_sifting(const __grid_constant__ MapPoints points,
                             const __grid_constant__ MapCameras views, SiftingPlan* plans, uint32_t* count) {
  follow_the_last_kernel();
  const uint32_t group = blockIdx.x * blockDim.x + threadIdx.x, camera = blockIdx.y;
  if (group >= points.groups() || views[camera].flaw != CameraFlaw::kNone) return;
  const Projection& projection = views[camera].projection;
  const GroupBounds bounds = points.bounds[group];
  const ScreenBounds reach(projection, bounds);
  if (reach.misses(projection.rect, views.distort)) return;
  SiftingPlan plan{group, camera};
  if (!views.distort && group < points.list.count / kGroupPoints) plan_patch(projection, bounds, reach, plan);
  plans[atomic_add(count, 1U)] = plan;
}

}  // namespace pixelrace
