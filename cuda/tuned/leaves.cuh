// Draws the leaves that may be seen.
#pragma once

#include "cuda/tuned/lanes.cuh"

namespace pixelrace {

struct alignas(16) Candidate {
  uint32_t pixel, depth;
  const uint8_t* colour;
};

struct WarpScratch {
  Survivors survivors;
  Patches depths;
  Candidate candidates[64];
};

/// Draws the surviving leaves of one group after another. Every lane of the warp calls each method.
class LeafDrawer {
 public:
  __device__ __forceinline__ LeafDrawer(Cell* cells, WarpScratch& scratch)
      : cells_(cells), scratch_(scratch), lane_(threadIdx.x % 32) {}

  /// Each lane that `has_leaf` brings one of the group's.
  __device__ __forceinline__ void draw(const Projection& projection, const GroupData& data,
                                       const Group& group, bool has_leaf, const Leaf& leaf, uint32_t index,
                                       bool tests_depth) {
    const Footprint seen = clipped_footprint(projection, leaf.box(group.step), Slack(projection, group));
    // An equal depth does not hide, since the colour may still win the tie.
    const auto hides = [nearest = bits_of(seen.nearest)](uint32_t depth) { return depth < nearest; };
    const bool survives = has_leaf && !seen.pixels.empty() &&
                          !(tests_depth && is_hidden(seen.pixels, projection.rect, cells_, hides));
    if (survives) {
      const uint8_t* words = data.planes + index * kLeafPoints * 4;
      asm volatile("prefetch.global.L2 [%0];" ::"l"(words));
      asm volatile("prefetch.global.L2 [%0];" ::"l"(words + 128));
    }
    const Survivors::Counts counts = scratch_.survivors.gather(survives, leaf, index, seen);
    with_point_bytes(group.bytes, [&](auto bytes) {
      draw_patched<decltype(bytes)::kValue>(projection, data, counts.patched);
      draw_direct<decltype(bytes)::kValue>(projection, data, counts.direct);
    });
    __syncwarp();
  }

  __device__ __forceinline__ void finish() {
    __syncwarp();
    if (lane_ < queued_) commit(scratch_.candidates[lane_]);
  }

 private:
  /// These leaves lie wholly in view and within a patch. Their points need no tests, and only each pixel's
  /// nearest leave the patch: all of them where several tie, since their colours have not been read.
  template <uint32_t kBytes>
  __device__ __forceinline__ void draw_patched(const Projection& projection, const GroupData& data,
                                               uint32_t count) {
    uint32_t* patch = scratch_.depths.slots + lane_ / kLeafLanes * kPatchSide;
    for (uint32_t first = 0; first < count; first += kLeavesAtOnce) {
      // Lanes that are left over repeat the last leaf, which is quicker than a branch around them.
      const uint32_t next = first + lane_ / kLeafLanes;
      const Survivor s = scratch_.survivors.list[min(next, count - 1)];
      const uint32_t first_point = s.index * kLeafPoints + lane_ % kLeafLanes * kLanePoints;
      const LanePositions<kBytes> positions(data.planes, first_point);
      scratch_.depths.fill(lane_, kEmptyDepth);
      __syncwarp();
      const LeafDecoder decode(s.leaf, data.step);
      uint32_t* const corner = patch - (s.top * kPatchPitch + s.left);
      uint32_t *slots[kLanePoints], depths[kLanePoints];
#pragma unroll
      for (uint32_t i = 0; i < kLanePoints; ++i) {
        const Projected q = projection(positions.get(decode, i));
        slots[i] = corner + (floor_to_int(q.v) * kPatchPitch + floor_to_int(q.u));
        depths[i] = bits_of(q.depth);
        atomicMin(slots[i], depths[i]);
      }
      __syncwarp();
      uint32_t winners = 0;
#pragma unroll
      for (uint32_t i = 0; i < kLanePoints; ++i) winners |= *slots[i] == depths[i] ? 1U << i : 0;
      if (next >= count) winners = 0;
      const uint32_t corner_pixel = projection.rect.index(s.left, s.top);
      for (; __any_sync(kAllLanes, winners != 0); winners &= winners - 1) {
        const uint32_t* slot = slots[kLanePoints - 1];
#pragma unroll
        for (int i = kLanePoints - 2; i >= 0; --i) slot = (winners >> i & 1) != 0 ? slots[i] : slot;
        const auto place = static_cast<uint32_t>(slot - patch);
        offer(winners != 0,
              {corner_pixel + place + place / kPatchPitch * (projection.rect.width() - kPatchPitch), *slot,
               data.colours + 3 * (first_point + __ffs(winners) - 1)});
      }
      __syncwarp();
    }
  }

  /// These are spread over many pixels, or cut by an edge: each point fends for itself.
  template <uint32_t kBytes>
  __device__ __forceinline__ void draw_direct(const Projection& projection, const GroupData& data,
                                              uint32_t count) {
    for (uint32_t next = lane_ / kLeafLanes; next < count; next += kLeavesAtOnce) {
      const Survivor& s = scratch_.survivors.list[kGroupLeaves - 1 - next];
      const uint32_t first = s.index * kLeafPoints + lane_ % kLeafLanes * kLanePoints;
      const LanePositions<kBytes> positions(data.planes, first);
      const LeafDecoder decode(s.leaf, data.step);
      uint32_t pixels[kLanePoints], depths[kLanePoints], contending = 0;
#pragma unroll
      for (uint32_t i = 0; i < kLanePoints; ++i) {
        const Float3 p = positions.get(decode, i);
        const Projected q = projection(p);
        pixels[i] = projection.index(q), depths[i] = bits_of(q.depth);
        const uint32_t stored = projection.draws(p, q) ? early_depth(cells_, pixels[i]) : 0;
        contending |= (stored != 0 && depths[i] <= stored ? 1U : 0U) << i;
      }
      if (contending == 0) continue;
      const LaneColours colours(data.colours, first);
#pragma unroll
      for (uint32_t i = 0; i < kLanePoints; ++i) {
        if ((contending >> i & 1) != 0) atomic_min(&cells_[pixels[i]], make_cell(depths[i], colours.get(i)));
      }
    }
  }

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
    atomic_min(&cells_[candidate.pixel], make_cell(candidate.depth, colour_at(candidate.colour)));
  }

  Cell* cells_;
  WarpScratch& scratch_;
  uint32_t lane_;
  uint32_t queued_ = 0;
};

}  // namespace pixelrace
