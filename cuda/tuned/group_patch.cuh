// A dense group lands on so few pixels that they are copied to a patch of shared memory. Its quarters are
// tested against that patch and drawn into it, and only the patch's winners go back.
#pragma once

#include "cuda/kernels/clusters/quarters.hpp"
#include "cuda/tuned/candidates.cuh"
#include "cuda/tuned/visible_leaf.cuh"

namespace pixelrace {

constexpr uint32_t kLargestDenseArea = 512;

/// They cost more to read, so more effort to skip them pays.
__device__ __forceinline__ bool has_wide_points(const Group& group) { return group.bytes >= 6; }

/// On more pixels, too few quarters are hidden to repay their tests.
__device__ __forceinline__ bool is_dense(const Group& group, const Footprint& seen) {
  return QuarterBounds::suits(seen) &&
         seen.pixels.area() <= (has_wide_points(group) ? kLargestDenseArea : kLargestDenseArea / 4);
}

/// A slot of a patch holds a key: a depth less the group's base, above a point's place in the group.
constexpr uint32_t kKeyOfADepth = 1 << QuarterBounds::kDepthShift;
/// The place in the key that a slot starts with. A point of the same depth beats it, and not as a tie.
constexpr uint32_t kNoPoint = kGroupPoints;
static_assert(2 * kNoPoint == kKeyOfADepth);

/// Between a patch's slots and keys, and the cells.
struct alignas(16) PatchLayout {
  static constexpr int kPerWidthShift = 20;

  uint32_t first_pixel, row_gap, per_width;
  /// The bits of a depth that is just nearer than all of the group.
  uint32_t base;

  __device__ __forceinline__ uint32_t pixel_of(uint32_t slot) const {
    return first_pixel + slot + (slot * per_width >> kPerWidthShift) * row_gap;
  }
  /// The keys of the last depth are left for points that must change no slot, and meet no tie.
  __device__ __forceinline__ uint32_t key_of(uint32_t depth) const {
    return min(max(depth, base) - base, QuarterBounds::kDepthRange) * kKeyOfADepth + kNoPoint;
  }
  __device__ __forceinline__ Candidate candidate(uint32_t slot, uint32_t key, const uint8_t* colours) const {
    return {pixel_of(slot), base + key / kKeyOfADepth, colours + 3 * (key % kKeyOfADepth)};
  }
};

/// The slots of a patch that fall to one lane.
struct OwnSlots {
  uint32_t first, stride, end;
};

/// Tests a group's quarters against its patch.
struct QuarterTest {
  QuarterBounds bounds;
  /// The patch's address in shared memory, and the bytes from one of its rows to the next.
  uint32_t patch, pitch;
  uint32_t last_column, last_row;

  /// It reads `kSide` pixels across and down, which is 2 or 3. A quarter that spans more is kept.
  template <uint32_t kSide>
  __device__ __forceinline__ bool may_show(InsetPair pair, bool second) const {
    const QuarterFootprint seen = bounds(pair, second);
    const uint32_t across = last_column - seen.left - seen.right, down = last_row - seen.top - seen.bottom;
    const auto farthest_in = [across](uint32_t row) {
      const uint32_t ends = max(*shared_word(row), *shared_word(row + 4 * across));
      return kSide == 2 ? ends : max(ends, *shared_word(row + 4 * (across / 2)));
    };
    const uint32_t top = computed_once(patch + seen.top * pitch) + 4 * seen.left;
    uint32_t farthest = max(farthest_in(top), farthest_in(computed_once(top + down * pitch)));
    if (kSide == 3) farthest = max(farthest, farthest_in(top + down / 2 * pitch));
    return (farthest >= seen.behind) | (max(across, down) >= kSide);
  }
};

/// What drawing a dense group takes. Fields that are read together lie together.
struct alignas(16) DenseGroup {
  QuarterTest test;
  PatchLayout layout;
  const uint8_t* colours;
  const QuarterBoxes* boxes;
  const uint8_t* planes;
  const Leaf* leaves;
  Float3 step;
  /// What floor_to_int would take off a point's column and row, as a part of its slot's address.
  uint32_t origin;
  const LeafMask* masks;

  /// It has no patch yet.
  __device__ __forceinline__ static DenseGroup of(const Projection& projection, const ClusterArrays& tile,
                                                  uint32_t place) {
    const Group group = load_read_only(&tile.groups[place]);
    const Footprint seen = footprint<true>(projection, group.box, Slack(projection, group));
    const PixelRect& pixels = seen.pixels;
    const uint32_t width = pixels.width(), height = pixels.height(), zero = bits_of(kWholeNumberShift);
    return {.test = {QuarterBounds(projection, group, pixels), 0, 4 * width, width - 1, height - 1},
            .layout = {projection.rect.index(pixels.left, pixels.top), projection.rect.width() - width,
                       floor_to_int((1 << PatchLayout::kPerWidthShift) * reciprocal(width)) + 1U,
                       bits_of(seen.nearest) - 1},
            .colours = tile.colours + 3 * kGroupPoints * place,
            .boxes = tile.quarters + place,
            .planes = tile.planes(group),
            .leaves = tile.leaves + place * kGroupLeaves,
            .step = group.step,
            .origin = 4 * ((zero + pixels.top) * width + zero + pixels.left),
            .masks = tile.masks != nullptr ? tile.masks + place * kGroupLeaves : nullptr};
  }

  __device__ __forceinline__ uint32_t area() const { return (test.last_column + 1) * (test.last_row + 1); }

  template <bool kIsMasked>
  __device__ __forceinline__ LeafMask mask_of(uint32_t leaf) const {
    return kIsMasked && masks != nullptr ? masks[leaf] : kWholeLeaf;
  }

  /// Every lane calls it, for any group. Returns false if all its slots hold something nearer than the group.
  __device__ __forceinline__ bool fill_patch(OwnSlots own, const Cell* cells) const {
    constexpr uint32_t kAtOnce = 4;
    const PatchLayout map = layout;
    uint32_t* slots = shared_word(test.patch);
    uint32_t farthest = 0;
#pragma unroll 1
    for (uint32_t first = own.first; __any_sync(kAllLanes, first < own.end); first += kAtOnce * own.stride) {
      uint32_t depths[kAtOnce];
#pragma unroll
      for (uint32_t i = 0, slot = first; i < kAtOnce; ++i, slot += own.stride)
        depths[i] = slot < own.end ? early_depth(cells, map.pixel_of(slot)) : 0;
#pragma unroll
      for (uint32_t i = 0, slot = first; i < kAtOnce; ++i, slot += own.stride) {
        if (slot < own.end) slots[slot] = map.key_of(depths[i]);
        farthest = max(farthest, depths[i]);
      }
    }
    return farthest > map.base;
  }

  /// Sends the point that has won this slot of its patch to the cells.
  __device__ __forceinline__ void commit(const uint32_t* slot, Cell* cells) const {
    const uint32_t address = __cvta_generic_to_shared(slot);
    PatchLayout(layout).candidate((address - test.patch) / 4, *slot, colours).commit(cells);
  }

  /// Draws the quarter that starts at point `first`. A lane that `repeats` another's draws only
  /// on its `spare` slot, where its atomics meet no others.
  template <class Coding, bool kIsMasked>
  __device__ __forceinline__ void draw_quarter(const Projection& projection, uint32_t first, bool repeats,
                                               uint32_t* spare, Cell* cells) const {
    static_assert(2 * kLanePoints == kQuarterPoints);
    LanePositions<Coding::kBytes> positions(planes, first);
    const LanePositions<Coding::kBytes> later(planes, first + kLanePoints);
    // The leaf is not streamed, since its other quarters may follow.
    const auto project =
        projector_for<Coding>(projection, load_read_only(leaves + first / kLeafPoints), step);
    const LeafMask shown = mask_of<kIsMasked>(first / kLeafPoints);
    const uint32_t start = computed_once(repeats ? __cvta_generic_to_shared(spare) : test.patch - origin);
    const uint32_t per_row = computed_once(repeats ? 0 : test.pitch),
                   per_column = computed_once(repeats ? 0 : 4);
    uint32_t first_key = computed_once(first - layout.base * kKeyOfADepth);
    // Unrolled, it would crowd the instruction cache and spill registers.
#pragma unroll 1
    for (uint32_t half = 0; half < 2; ++half) {
      uint32_t slots[kLanePoints], keys[kLanePoints], changes[kLanePoints], least_change = ~0U;
#pragma unroll
      for (uint32_t i = 0; i < kLanePoints; ++i) {
        const Projected q = project(positions, i);
        slots[i] = per_column * bits_of(__fadd_rd(q.u, kWholeNumberShift)) +
                   computed_once(per_row * bits_of(__fadd_rd(q.v, kWholeNumberShift)) + start);
        keys[i] = has(shown, first % kLeafPoints + i) ? bits_of(q.depth) * kKeyOfADepth + first_key + i : ~0U;
        changes[i] = atomicMin(shared_word(slots[i]), keys[i]) ^ keys[i];
        if (i % 2 == 1) least_change = __vimin3_u32(least_change, changes[i - 1], changes[i]);
      }
      // Colours decide a tie, and have not been read. So a point that lost one here goes on by itself.
      if ((least_change < kNoPoint) & !repeats) {
#pragma unroll
        for (uint32_t i = 0; i < kLanePoints; ++i) {
          const uint32_t loser = max(keys[i], keys[i] ^ changes[i]);
          if (changes[i] < kNoPoint)
            layout.candidate((slots[i] - test.patch) / 4, loser, colours).commit(cells);
        }
      }
      positions = later;
      first += kLanePoints;
      first_key += kLanePoints;
    }
  }
};

}  // namespace pixelrace
