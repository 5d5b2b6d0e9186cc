// Draws leaves, four at a time in a warp: eight lanes to a leaf and eight points to a lane.
#pragma once

#include "cuda/kernels/clusters/cull.hpp"
#include "cuda/tuned/warp.cuh"

namespace pixelrace {

constexpr uint32_t kLanePoints = 8;
constexpr uint32_t kLeafLanes = kLeafPoints / kLanePoints;
constexpr uint32_t kLeavesAtOnce = 32 / kLeafLanes;
/// A leaf that lands within this many pixels square is merged in shared memory first.
constexpr int kTileSide = 8;
/// Tile keys are the depth, less the leaf's nearest, above the point's place in the leaf.
constexpr uint32_t kPlaceBits = 6;
constexpr uint32_t kEmptyKey = ~0U;

/// What the lane that tested a leaf hands to the lanes that draw it.
struct alignas(16) Survivor {
  Leaf leaf;
  uint32_t index;  // within the group
  uint32_t nearest;
  short left, top;
  uint8_t pitch_log2, slots;
};

struct Candidate {
  uint32_t pixel, depth, point;
};

struct WarpScratch {
  Survivor survivors[kGroupLeaves];
  /// The padding keeps the four tiles' first slots in different banks.
  uint32_t tiles[kLeavesAtOnce][kTileSide * kTileSide + kLeafLanes];
  Candidate candidates[64];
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

/// Draws the surviving leaves of one group after another. Every lane of the warp calls each method.
class LeafDrawer {
 public:
  __device__ __forceinline__ LeafDrawer(const ClusterArrays& clusters, const Projection& projection,
                                        Cell* cells, WarpScratch& scratch)
      : clusters_(clusters),
        projection_(projection),
        cells_(cells),
        scratch_(scratch),
        lane_(threadIdx.x % 32) {
    for (uint32_t slot = lane_ % kLeafLanes; slot < kTileSide * kTileSide; slot += kLeafLanes) {
      scratch_.tiles[lane_ / kLeafLanes][slot] = kEmptyKey;
    }
  }

  /// Survivors [0, count) lie wholly in view and within a tile. Their points need no tests, and only
  /// each pixel's nearest leaves the tile.
  template <uint32_t kBytes>
  __device__ __forceinline__ void draw_tiled(const Group& group, uint32_t group_index, uint32_t count) {
    uint32_t* tile = scratch_.tiles[lane_ / kLeafLanes];
    const uint32_t place = lane_ % kLeafLanes * kLanePoints;
    for (uint32_t first = 0; first < count; first += kLeavesAtOnce) {
      const bool busy = first + lane_ / kLeafLanes < count;
      const Survivor s = scratch_.survivors[busy ? first + lane_ / kLeafLanes : first];
      if (busy) {
        const LanePositions<kBytes> positions(clusters_.planes(group), s.index * kLeafPoints + place);
        const LeafDecoder decode(s.leaf, group.step);
        const int pitch = 1 << s.pitch_log2;
        const uint32_t key_base = place - (s.nearest << kPlaceBits);
        const int slot_base = -(s.top * pitch + s.left);
#pragma unroll
        for (uint32_t i = 0; i < kLanePoints; ++i) {
          const Projected q = projection_(positions.get(decode, i));
          const int slot = floor_to_int(q.v) * pitch + floor_to_int(q.u) + slot_base;
          const uint32_t key = (bits_of(q.depth) << kPlaceBits) + key_base + i;
          atomicMin(&tile[slot], key);
        }
      }
      __syncwarp();
      const uint32_t slots = busy ? s.slots : 0;
      const uint32_t first_point = (group_index * kGroupLeaves + s.index) * kLeafPoints;
      for (uint32_t slot = lane_ % kLeafLanes; __any_sync(kAllLanes, slot < slots); slot += kLeafLanes) {
        const uint32_t key = slot < slots ? tile[slot] : kEmptyKey;
        if (key != kEmptyKey) tile[slot] = kEmptyKey;
        const int x = s.left + (slot & ((1U << s.pitch_log2) - 1)), y = s.top + (slot >> s.pitch_log2);
        offer(key != kEmptyKey, {projection_.rect.index(x, y), s.nearest + (key >> kPlaceBits),
                                 first_point + key % kLeafPoints});
      }
      __syncwarp();
    }
  }

  /// The last `count` survivors are spread over many pixels, or cut by an edge: each point fends for itself.
  template <uint32_t kBytes>
  __device__ __forceinline__ void draw_direct(const Group& group, uint32_t group_index, uint32_t count) {
    for (uint32_t next = lane_ / kLeafLanes; next < count; next += kLeavesAtOnce) {
      const Survivor& s = scratch_.survivors[kGroupLeaves - 1 - next];
      const uint32_t first = s.index * kLeafPoints + lane_ % kLeafLanes * kLanePoints;
      const LanePositions<kBytes> positions(clusters_.planes(group), first);
      const LeafDecoder decode(s.leaf, group.step);
      uint32_t pixels[kLanePoints], depths[kLanePoints], contending = 0;
#pragma unroll
      for (uint32_t i = 0; i < kLanePoints; ++i) {
        const Float3 p = positions.get(decode, i);
        const Projected q = projection_(p);
        pixels[i] = projection_.index(q), depths[i] = bits_of(q.depth);
        const uint32_t stored = projection_.draws(p, q) ? early_depth(cells_, pixels[i]) : 0;
        contending |= (stored != 0 && depths[i] <= stored ? 1U : 0U) << i;
      }
      if (contending == 0) continue;
      const auto* packed = reinterpret_cast<const uint2*>(clusters_.colours +
                                                          3 * (size_t{group_index} * kGroupPoints + first));
      const uint2 a = __ldg(packed), b = __ldg(packed + 1), c = __ldg(packed + 2);
      const uint32_t words[] = {a.x, a.y, b.x, b.y, c.x, c.y, 0};
#pragma unroll
      for (uint32_t i = 0; i < kLanePoints; ++i) {
        const Rgb colour = __funnelshift_r(words[3 * i / 4], words[3 * i / 4 + 1], 24 * i) & 0xFFFFFF;
        if ((contending >> i & 1) != 0) atomic_min(&cells_[pixels[i]], make_cell(depths[i], colour));
      }
    }
  }

  __device__ __forceinline__ void finish() {
    __syncwarp();
    if (lane_ < queued_) commit(scratch_.candidates[lane_]);
  }

 private:
  /// Committing waits on two loads in a row, so candidates queue until every lane has one.
  __device__ __forceinline__ void offer(bool valid, const Candidate& candidate) {
    const uint32_t offering = __ballot_sync(kAllLanes, valid);
    if (valid) scratch_.candidates[queued_ + __popc(offering & ((1U << lane_) - 1))] = candidate;
    queued_ += __popc(offering);
    if (queued_ < 32) return;
    queued_ -= 32;
    __syncwarp();
    commit(scratch_.candidates[queued_ + lane_]);
    __syncwarp();
  }

  __device__ __forceinline__ void commit(const Candidate candidate) {
    if (candidate.depth > early_depth(cells_, candidate.pixel)) return;
    atomic_min(&cells_[candidate.pixel], make_cell(candidate.depth, clusters_.colour(candidate.point)));
  }

  const ClusterArrays& clusters_;
  const Projection& projection_;
  Cell* cells_;
  WarpScratch& scratch_;
  uint32_t lane_;
  uint32_t queued_ = 0;
};

}  // namespace pixelrace
