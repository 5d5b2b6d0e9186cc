// A leaf that lands on few pixels is merged in a patch of shared memory, which spares most global atomics.
#pragma once

#include "cuda/tuned/visible_leaf.cuh"

namespace pixelrace {

/// So many lanes share such a leaf. Fewer would spread a leaf's set-up over more points, but load more lines
/// at once.
constexpr uint32_t kPatchLanes = 4;
constexpr uint32_t kPatchesAtOnce = 32 / kPatchLanes;
constexpr uint32_t kPatchSlots = 32;

/// Its depths must share their top byte, which leaves room in a word for a point's place in the leaf.
__device__ __forceinline__ bool fits_a_patch(const Footprint& seen) {
  return (seen.whole != 0) & (seen.pixels.width() * seen.pixels.height() <= kPatchSlots) &
         ((bits_of(seen.nearest) ^ bits_of(seen.farthest)) < 1U << 24);
}

struct Patches {
  /// The padding keeps the first slots of all patches in different banks.
  uint32_t slots[kPatchesAtOnce][kPatchSlots + kPatchLanes];

  __device__ __forceinline__ uint32_t* of_this_lane() { return slots[threadIdx.x % 32 / kPatchLanes]; }
  __device__ __forceinline__ void fill(uint32_t value) {
    for (uint32_t slot = threadIdx.x % kPatchLanes; slot < kPatchSlots; slot += kPatchLanes)
      of_this_lane()[slot] = value;
  }
};

/// Between a leaf's pixels and its slots, which hold them row by row.
class PatchMap {
 public:
  __device__ __forceinline__ PatchMap(const PixelRect& rect, const VisibleLeaf& s, const uint32_t* patch)
      : patch_(__cvta_generic_to_shared(patch)),
        width_(computed_once(s.width)),
        origin_(computed_once(
            patch_ - sizeof(uint32_t) * ((kZero + rect.top + s.top) * width_ + kZero + rect.left + s.left))),
        first_pixel_(s.top * rect.width() + s.left),
        row_gap_(rect.width() - width_),
        per_width_(floor_to_int(65536 * reciprocal(width_)) + 1) {}

  /// In shared memory. The origin takes off what floor_to_int would, once for all points.
  __device__ __forceinline__ uint32_t address_of(const Projected& q) const {
    const uint32_t row = bits_of(__fadd_rd(q.v, kWholeNumberShift)),
                   column = bits_of(__fadd_rd(q.u, kWholeNumberShift));
    return origin_ + sizeof(uint32_t) * (row * width_ + column);
  }
  __device__ __forceinline__ uint32_t slot_at(uint32_t address) const {
    return (address - patch_) / sizeof(uint32_t);
  }
  __device__ __forceinline__ uint32_t pixel_of(uint32_t slot) const {
    return first_pixel_ + slot + (slot * per_width_ >> 16) * row_gap_;
  }

 private:
  /// The bits of kWholeNumberShift.
  static constexpr uint32_t kZero = 0x4B400000;

  uint32_t patch_, width_, origin_, first_pixel_, row_gap_, per_width_;
};

/// The sixteen points of a patched leaf that fall to this lane. They arrive while the patch is made ready.
template <uint32_t kBytes>
class OwnPoints {
 public:
  __device__ __forceinline__ explicit OwnPoints(const VisibleLeaf& s)
      : first_(s.planes, s.first_point() + place(0)), second_(s.planes, s.first_point() + place(1)) {}

  /// Calls `visit(positions, place)` for each eight.
  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    visit(first_, place(0));
    visit(second_, place(1));
  }

 private:
  static_assert(2 * kPatchLanes * kLanePoints == kLeafPoints);

  __device__ __forceinline__ static uint32_t place(uint32_t turn) {
    return (turn * kPatchLanes + threadIdx.x % kPatchLanes) * kLanePoints;
  }

  LanePositions<kBytes> first_, second_;
};

}  // namespace pixelrace
