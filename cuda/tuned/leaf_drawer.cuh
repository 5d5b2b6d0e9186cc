// Draws the leaves that may be seen.
#pragma once

#include "cuda/tuned/candidates.cuh"
#include "cuda/tuned/patches.cuh"

namespace pixelrace {

class LeafDrawer {
 public:
  using Target = Cell*;
  struct Scratch {
    /// A key is the low three bytes of a point's depth, above its place in the leaf.
    Patches keys;
    CandidateQueue::Scratch candidates;
  };

  __device__ __forceinline__ LeafDrawer(Cell* cells, Scratch& scratch)
      : cells_(cells), scratch_(scratch), candidates_(cells, scratch.candidates) {}

  __device__ __forceinline__ const Cell* cells() const { return cells_; }
  /// An equal depth does not hide, since the colour may still win the tie.
  __device__ __forceinline__ static bool hides(const Projection&, uint32_t depth, float nearest) {
    return depth < bits_of(nearest);
  }

  /// The leaf lies wholly in view, so its points need no tests. Only each pixel's nearest leaves the patch.
  template <class Coding>
  __device__ __forceinline__ void do_in_patch(const Projection& projection, const VisibleLeaf& listed,
                                              LeafMask shown, bool /*repeats*/) {
    const VisibleLeaf s = listed;
    uint32_t* patch = scratch_.keys.of_this_lane();
    const OwnPoints<Coding::kBytes> points(s);
    const auto project = projector_for<Coding>(projection, s.leaf, s.step());
    const PatchMap map(projection.rect, s, patch);
    const uint8_t* colours = s.colours + 3 * s.first_point();
    const auto candidate = [&](uint32_t slot, uint32_t key) {
      return Candidate{map.pixel_of(slot), __byte_perm(key, s.nearest, 0x7321), colours + 3 * (key & 0xFF)};
    };
    // Starting from what the pixels hold, few slots end with a point, and few points meet a tie.
    const uint32_t base = s.nearest & 0xFF000000;
#pragma unroll 2
    for (uint32_t slot = threadIdx.x % kPatchLanes; slot < s.area; slot += kPatchLanes)
      patch[slot] =
          (min(max(early_depth(cells_, map.pixel_of(slot)), base) - base, 0xFFFFFEU) + 1) << 8 | kNoPlace;
    __syncwarp();
    points.for_each([&](const auto& positions, uint32_t place) {
      uint32_t slots[kLanePoints], keys[kLanePoints], changes[kLanePoints], least_change = ~0U;
#pragma unroll
      for (uint32_t i = 0; i < kLanePoints; ++i) {
        const Projected q = project(positions, i);
        const uint32_t four_places = (place + i / 4 * 4) * 0x01010101 + 0x03020100;
        slots[i] = map.address_of(q);
        keys[i] = __byte_perm(bits_of(q.depth), four_places, 0x2104 + i % 4);
        if (!has(shown, place + i)) keys[i] = kHiddenKey;
        changes[i] = atomicMin(shared_word(slots[i]), keys[i]) ^ keys[i];
        if (i % 2 == 1) least_change = __vimin3_u32(least_change, changes[i - 1], changes[i]);
      }
      // Colours decide a tie, and have not been read. So a point that lost one here goes on by itself.
      if (least_change >= kNoPlace) return;
#pragma unroll
      for (uint32_t i = 0; i < kLanePoints; ++i) {
        if (changes[i] < kNoPlace)
          candidate(map.slot_at(slots[i]), max(keys[i], keys[i] ^ changes[i])).commit(cells_);
      }
    });
    __syncwarp();
    uint32_t slot = threadIdx.x % kPatchLanes;
    do {
      const uint32_t key = patch[slot];
      candidates_.offer(slot < s.area && (key & kNoPlace) == 0, candidate(slot, key));
    } while (__any_sync(kAllLanes, (slot += kPatchLanes) < s.area));
    __syncwarp();
  }

  /// The leaf is spread over many pixels, or cut by an edge: each point fends for itself.
  template <uint32_t kBytes>
  __device__ __forceinline__ void do_directly(const Projection& projection, const VisibleLeaf& s,
                                              LeafMask shown, uint32_t first) {
    const LanePositions<kBytes> positions(s.planes, first);
    const LeafDecoder decode(s.leaf, s.step());
    uint32_t pixels[kLanePoints], depths[kLanePoints], contending = 0;
#pragma unroll
    for (uint32_t i = 0; i < kLanePoints; ++i) {
      const Projected q = projection(positions.get(decode, i));
      pixels[i] = projection.index(q);
      depths[i] = bits_of(q.depth);
      const uint32_t stored =
          projection.sees(q) && has(shown, first % kLeafPoints + i) ? early_depth(cells_, pixels[i]) : 0;
      contending |= (stored != 0 && depths[i] <= stored ? 1U : 0U) << i;
    }
    if (contending == 0) return;
    const LaneColours colours(s.colours, first);
#pragma unroll
    for (uint32_t i = 0; i < kLanePoints; ++i) {
      if ((contending >> i & 1) != 0) atomic_min(&cells_[pixels[i]], make_cell(depths[i], colours.get(i)));
    }
  }

  __device__ __forceinline__ void finish() { candidates_.finish(); }

 private:
  /// In the key that a slot starts with. It differs from every point's by too much to be taken for a tie.
  static constexpr uint32_t kNoPlace = kLeafPoints;
  /// It changes no slot, and is as far from a tie.
  static constexpr uint32_t kHiddenKey = ~0U;

  Cell* cells_;
  Scratch& scratch_;
  CandidateQueue candidates_;
};

}  // namespace pixelrace
