// Tests a group's leaves, one in each lane, and hands the visible ones to some work. A group seldom leaves a
// warp's worth of them, so they wait for those of the next groups.
#pragma once

#include "cuda/tuned/patches.cuh"

namespace pixelrace {

/// Testing more pixels than this costs about as much as drawing the leaf.
constexpr int kLargestTestedArea = 64;

/// Whether `hides(depth)` holds for what every one of the pixels has. It must hold for any nearer depth too.
template <class Hides>
__device__ __forceinline__ bool is_hidden(const PixelRect& pixels, const PixelRect& rect, const Cell* cells,
                                          Hides hides) {
  const auto hide_four = [&](int left, int top, int right, int bottom) {
    const uint32_t above = rect.index(left, top), below = rect.index(left, bottom), beside = right - left;
    return hides(max(max(early_depth(cells, above), early_depth(cells, above + beside)),
                     max(early_depth(cells, below), early_depth(cells, below + beside))));
  };
  // The corners are all the pixels of the usual leaf.
  if (!hide_four(pixels.left, pixels.top, pixels.right - 1, pixels.bottom - 1)) return false;
  if (max(pixels.width(), pixels.height()) <= 2) return true;
  if (pixels.width() * pixels.height() > kLargestTestedArea) return false;
#pragma unroll 1
  for (int y = pixels.top; y < pixels.bottom; y += 2) {
#pragma unroll 1
    for (int x = pixels.left; x < pixels.right; x += 2) {
      if (!hide_four(x, y, min(x + 1, pixels.right - 1), min(y + 1, pixels.bottom - 1))) return false;
    }
  }
  return true;
}

/// What testing a group's leaves takes.
struct alignas(16) GroupInfo {
  const uint8_t *planes, *colours;
  const Leaf* leaves;
  uint32_t packed_step;
  uint16_t points;
  bool is_well_in_view;
  Float3 step;
  uint32_t bytes;
  Slack slack;
  /// Its site times kCodings, plus its coding. Only leaves of one kind can wait together.
  uint32_t kind;
  const LeafMask* masks;

  __device__ __forceinline__ static GroupInfo of(const Projection& projection, const ClusterArrays& tile,
                                                 uint32_t place, uint32_t coding, bool is_well_in_view) {
    const Group group = load_read_only(&tile.groups[place]);
    return {tile.planes(group),
            tile.colours + 3 * kGroupPoints * place,
            tile.leaves + place * kGroupLeaves,
            VisibleLeaf::pack(group.step),
            static_cast<uint16_t>(group.points),
            is_well_in_view,
            group.step,
            group.bytes,
            Slack(projection, group),
            tile.site * kCodings + coding,
            tile.masks != nullptr ? tile.masks + place * kGroupLeaves : nullptr};
  }
};

/// Every lane of the warp calls each method. `Work` is a LeafDrawer or a FrontSummer.
template <class Work, bool kIsMasked>
class LeafPool {
 public:
  static constexpr uint32_t kMostWaiting = kPatchesAtOnce - 1;

  static constexpr uint32_t kRingPlaces = kMostWaiting + 1 + kGroupLeaves;

  struct Scratch {
    VisibleLeaf ring[kRingPlaces];
    LeafMask masks[kIsMasked ? kRingPlaces : 1];
    typename Work::Scratch work;
  };

  __device__ __forceinline__ LeafPool(const typename Work::Target& target, Scratch& scratch)
      : work_(target, scratch.work), ring_(scratch.ring), masks_(scratch.masks) {}

  /// Each lane that `has_leaf` brings one of the group's. No more than kMostWaiting may be waiting.
  __device__ __forceinline__ void add(const Projection& projection, const GroupInfo& group, bool has_leaf,
                                      const Leaf& leaf, uint32_t leaf_place, bool tests_depth) {
    const LeafMask shown = kIsMasked && group.masks != nullptr ? group.masks[leaf_place] : kWholeLeaf;
    const Box box = leaf.box(group.step);
    const Footprint seen = __any_sync(kAllLanes, group.is_well_in_view)
                               ? footprint<true>(projection, box, group.slack)
                               : footprint(projection, box, group.slack);
    const PixelRect& pixels = seen.pixels;
    const auto hides = [&](uint32_t depth) { return Work::hides(projection, depth, seen.nearest); };
    const bool survives = has_leaf && shown != 0 && !pixels.empty() &&
                          !(tests_depth && is_hidden(pixels, projection.rect, work_.cells(), hides));
    const bool is_patched = fits_a_patch(seen);
    const uint32_t patched = __ballot_sync(kAllLanes, survives && is_patched),
                   direct = __ballot_sync(kAllLanes, survives && !is_patched), lane = threadIdx.x % 32;
    if (survives) {
      const uint8_t* words = group.planes + 4 * kLeafPoints * leaf_place;
      prefetch(words);
      prefetch(words + 128);
      // The others are dealt with at once, and borrow the places behind.
      const uint32_t rank = waiting_ + __popc((is_patched ? patched : direct) & ((1U << lane) - 1)) +
                            (is_patched ? 0 : __popc(patched));
      if constexpr (kIsMasked) masks_[wrapped(first_ + rank)] = shown;
      at(rank) = {leaf,
                  group.planes,
                  group.colours,
                  group.packed_step | leaf_place << 24,
                  bits_of(seen.nearest),
                  static_cast<uint16_t>(pixels.left - projection.rect.left),
                  static_cast<uint16_t>(pixels.top - projection.rect.top),
                  static_cast<uint8_t>(pixels.width()),
                  static_cast<uint8_t>(pixels.width() * pixels.height()),
                  group.points};
    }
    waiting_ += __popc(patched);
    __syncwarp();
    if (direct == 0) return;
    constexpr uint32_t kLanes = kLeafPoints / kLanePoints;
    // The loop is the same for all lanes, or the compiler would take the whole kernel for divergent.
    with_point_bytes(__shfl_sync(kAllLanes, group.bytes, 0), [&](auto bytes) {
      for (uint32_t first = 0; first < __popc(direct); first += 32 / kLanes) {
        if (const uint32_t own = first + lane / kLanes; own < __popc(direct)) {
          const VisibleLeaf& s = at(waiting_ + own);
          work_.template do_directly<decltype(bytes)::kValue>(projection, s, mask_at(waiting_ + own),
                                                              s.first_point() + lane % kLanes * kLanePoints);
        }
        __syncwarp();
      }
    });
  }

  /// Works until no more than `left` are waiting. They must all have this projection and this coding.
  __device__ __forceinline__ void work_down(const Projection& projection, uint32_t coding, uint32_t left) {
    if (waiting_ <= left) return;
    with_coding(coding, [&](auto known) {
      do {
        // Lanes that are left over repeat the last leaf, which is quicker than a branch around them.
        const uint32_t own = threadIdx.x % 32 / kPatchLanes, taken = min(waiting_, kPatchesAtOnce);
        work_.template do_in_patch<decltype(known)>(projection, at(min(own, taken - 1)),
                                                    mask_at(min(own, taken - 1)), own >= taken);
        first_ = wrapped(first_ + taken);
        waiting_ -= taken;
      } while (waiting_ > left);
    });
  }

  __device__ __forceinline__ void finish() { work_.finish(); }

 private:
  __device__ __forceinline__ static uint32_t wrapped(uint32_t place) {
    return min(place, place - kRingPlaces);
  }
  __device__ __forceinline__ VisibleLeaf& at(uint32_t rank) { return ring_[wrapped(first_ + rank)]; }

  __device__ __forceinline__ LeafMask mask_at(uint32_t rank) const {
    return kIsMasked ? masks_[wrapped(first_ + rank)] : kWholeLeaf;
  }

  Work work_;
  VisibleLeaf* ring_;
  LeafMask* masks_;
  uint32_t first_ = 0, waiting_ = 0;
};

}  // namespace pixelrace
