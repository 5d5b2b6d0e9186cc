// A warp works on four leaves at a time: eight lanes to a leaf, and eight points to a lane.
#pragma once

#include "cuda/kernels/clusters/cull.hpp"
#include "cuda/tuned/warp.cuh"

namespace pixelrace {

constexpr uint32_t kLanePoints = 8;
constexpr uint32_t kLeafLanes = kLeafPoints / kLanePoints;
constexpr uint32_t kLeavesAtOnce = 32 / kLeafLanes;

/// A leaf that lands within this many pixels square is merged in a patch of shared memory first. The four
/// patches lie side by side, and the padding keeps the first slots of all their first rows in different
/// banks.
constexpr int kPatchSide = 8;
constexpr int kPatchPitch = kLeavesAtOnce * kPatchSide + 4;

struct alignas(16) Patches {
  uint32_t slots[kPatchSide * kPatchPitch];

  /// Each lane fills one row.
  __device__ __forceinline__ void fill(uint32_t lane, uint32_t value) {
    auto* row =
        reinterpret_cast<uint4*>(&slots[lane % kLeafLanes * kPatchPitch + lane / kLeafLanes * kPatchSide]);
    row[0] = row[1] = {value, value, value, value};
  }
};

__device__ __forceinline__ bool fits_a_patch(const Footprint& seen) {
  return seen.whole != 0 && seen.pixels.width() <= kPatchSide && seen.pixels.height() <= kPatchSide;
}

/// Testing more pixels than this costs about as much as drawing the leaf.
constexpr int kLargestTestedArea = 64;

/// Whether `hides(depth)` holds for what every one of the pixels has. It must hold for any nearer depth too.
template <class Hides>
__device__ __forceinline__ bool is_hidden(const PixelRect& pixels, const PixelRect& rect, const Cell* cells,
                                          Hides hides) {
  if (pixels.width() * pixels.height() > kLargestTestedArea) return false;
  // Two by two, so that the usual leaf takes one round of loads.
  for (int y = pixels.top; y < pixels.bottom; y += 2) {
    const uint32_t below = y + 1 < pixels.bottom ? rect.width() : 0;
    for (int x = pixels.left; x < pixels.right; x += 2) {
      const uint32_t at = rect.index(x, y), beside = x + 1 < pixels.right ? 1 : 0;
      const uint32_t farthest =
          max(max(early_depth(cells, at), early_depth(cells, at + beside)),
              max(early_depth(cells, at + below), early_depth(cells, at + below + beside)));
      if (!hides(farthest)) return false;
    }
  }
  return true;
}

/// What the lane that tested a leaf hands to the lanes that work on it.
struct alignas(16) Survivor {
  Leaf leaf;
  uint32_t index;  // within the group
  int left, top;
  int rows;
};

/// A group's leaves that passed their test: first those that fit a patch, and from the end the others.
struct Survivors {
  Survivor list[kGroupLeaves];

  struct Counts {
    uint32_t patched, direct;
  };

  /// Every lane calls it.
  __device__ __forceinline__ Counts gather(bool survives, const Leaf& leaf, uint32_t index,
                                           const Footprint& seen) {
    const bool patched = fits_a_patch(seen);
    const uint32_t patched_lanes = __ballot_sync(kAllLanes, survives && patched),
                   direct_lanes = __ballot_sync(kAllLanes, survives && !patched);
    const uint32_t rank = __popc((patched ? patched_lanes : direct_lanes) & ((1U << threadIdx.x % 32) - 1));
    if (survives) {
      list[patched ? rank : kGroupLeaves - 1 - rank] = {leaf, index, seen.pixels.left, seen.pixels.top,
                                                        seen.pixels.height()};
    }
    __syncwarp();
    return {static_cast<uint32_t>(__popc(patched_lanes)), static_cast<uint32_t>(__popc(direct_lanes))};
  }
};

/// A group in a GPU's memory.
struct GroupData {
  const uint8_t *planes, *colours;
  Float3 step;

  __device__ __forceinline__ GroupData(const ClusterArrays& tile, uint32_t place, const Group& group)
      : planes(tile.planes(group)), colours(tile.colours + 3 * kGroupPoints * place), step(group.step) {}
};

/// A lane's eight positions, still packed, from as few and as wide loads as their size allows.
template <uint32_t kBytes>
struct LanePositions {
  uint32_t words[2 * kBytes];

  __device__ __forceinline__ LanePositions(const uint8_t* planes, uint32_t first) {
    load_plane(0, planes + 4 * first);
    const uint8_t* upper = planes + 4 * kGroupPoints;
    if constexpr (kBytes == 5) {
      const uint2 v = __ldcs(reinterpret_cast<const uint2*>(upper + first));
      words[8] = v.x, words[9] = v.y;
    }
    if constexpr (kBytes == 6) load_four(8, upper + 2 * first);
    if constexpr (kBytes >= 8) load_plane(8, upper + 4 * first);
    if constexpr (kBytes == kRawBytes) load_plane(16, upper + 4 * (kGroupPoints + first));
  }

  __device__ __forceinline__ Float3 get(const LeafDecoder& decode, uint32_t i) const {
    if constexpr (kBytes == 4) {
      return decode(words[i]);
    } else if constexpr (kBytes == kRawBytes) {
      return {float_of(words[i]), float_of(words[8 + i]), float_of(words[16 + i])};
    } else {
      constexpr uint32_t kBits = 8 * (kBytes - 4), kPerWord = 32 / kBits;
      const uint32_t upper = words[8 + i / kPerWord] >> i % kPerWord * kBits & ~0U >> (32 - kBits);
      return decode(uint64_t{upper} << 32 | words[i]);
    }
  }

 private:
  __device__ __forceinline__ void load_four(int at, const uint8_t* from) {
    const uint4 v = __ldg(reinterpret_cast<const uint4*>(from));
    words[at] = v.x, words[at + 1] = v.y, words[at + 2] = v.z, words[at + 3] = v.w;
  }
  __device__ __forceinline__ void load_plane(int at, const uint8_t* from) {
    load_four(at, from);
    load_four(at + 4, from + 16);
  }
};

struct LaneColours {
  uint32_t words[7];

  __device__ __forceinline__ LaneColours(const uint8_t* colours, uint32_t first) {
    const auto* packed = reinterpret_cast<const uint2*>(colours + 3 * first);
    const uint2 a = __ldg(packed), b = __ldg(packed + 1), c = __ldg(packed + 2);
    words[0] = a.x, words[1] = a.y, words[2] = b.x, words[3] = b.y, words[4] = c.x, words[5] = c.y,
    words[6] = 0;
  }
  __device__ __forceinline__ Rgb get(uint32_t i) const {
    return __funnelshift_r(words[3 * i / 4], words[3 * i / 4 + 1], 24 * i) & 0xFFFFFF;
  }
};

}  // namespace pixelrace
