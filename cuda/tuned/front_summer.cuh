// SumFrontPoints for a GPU. A leaf's sums fit 16 bits, so a patch takes two atomics a point, and each of its
// pixels then takes two more.
#pragma once

#include "cuda/kernels/clusters/blend.hpp"
#include "cuda/tuned/patches.cuh"

namespace pixelrace {

class FrontSummer {
 public:
  struct Target {
    const Cell* centres;
    ColourSum* sums;
  };
  struct Scratch {
    Patches red_green, blue_count;
  };

  __device__ __forceinline__ FrontSummer(const Target& target, Scratch& scratch)
      : target_(target), scratch_(scratch) {
    scratch.red_green.fill(0);
    scratch.blue_count.fill(0);
  }

  __device__ __forceinline__ const Cell* cells() const { return target_.centres; }
  __device__ __forceinline__ static bool hides(const Projection& projection, uint32_t depth, float nearest) {
    return nearest > back_of_surface(projection, float_of(depth));
  }

  template <class Coding>
  __device__ __forceinline__ void do_in_patch(const Projection& projection, const VisibleLeaf& listed,
                                              LeafMask shown, bool repeats) {
    const VisibleLeaf s = listed;
    uint32_t *red_greens = scratch_.red_green.of_this_lane(),
             *blue_counts = scratch_.blue_count.of_this_lane();
    const auto project = projector_for<Coding>(projection, s.leaf, s.step());
    const PatchMap map(projection.rect, s, red_greens);
    OwnPoints<Coding::kBytes>(s).for_each([&](const auto& positions, uint32_t place) {
      const auto land = [&](uint32_t i, Projected& q) {
        q = project(positions, i);
        return !repeats && has(shown, place + i);
      };
      for_front_points(projection, s, s.first_point() + place, land,
                       [&](const Projected& q, uint32_t red_green, uint32_t blue_count) {
                         atomicAdd(shared_word(map.address_of(q)), red_green);
                         atomicAdd(shared_word(map.address_of(q) + sizeof(Patches)), blue_count);
                       });
    });
    __syncwarp();
    for (uint32_t slot = threadIdx.x % kPatchLanes; slot < s.area; slot += kPatchLanes) {
      if (blue_counts[slot] == 0) continue;
      add(map.pixel_of(slot), red_greens[slot], blue_counts[slot]);
      red_greens[slot] = blue_counts[slot] = 0;
    }
    __syncwarp();
  }

  template <uint32_t kBytes>
  __device__ __forceinline__ void do_directly(const Projection& projection, const VisibleLeaf& s,
                                              LeafMask shown, uint32_t first) {
    const LanePositions<kBytes> positions(s.planes, first);
    const LeafDecoder decode(s.leaf, s.step());
    const auto land = [&](uint32_t i, Projected& q) {
      q = projection(positions.get(decode, i));
      return projection.sees(q) && has(shown, first % kLeafPoints + i);
    };
    for_front_points(projection, s, first, land,
                     [&](const Projected& q, uint32_t red_green, uint32_t blue_count) {
                       add(projection.index(q), red_green, blue_count);
                     });
  }

  __device__ __forceinline__ void finish() {}

 private:
  /// Visits those of a lane's points that are at the front. `land(i, q)` says where one lands, and whether.
  template <class Land, class Visit>
  __device__ __forceinline__ void for_front_points(const Projection& projection, const VisibleLeaf& s,
                                                   uint32_t first, Land land, Visit visit) const {
    const LaneColours colours(s.colours, first);
    Projected seen[kLanePoints];
    float fronts[kLanePoints];
#pragma unroll
    for (uint32_t i = 0; i < kLanePoints; ++i) {
      const bool counts = land(i, seen[i]) && first + i < s.group_points;
      fronts[i] = counts ? float_of(early_depth(target_.centres, projection.index(seen[i]))) : NAN;
    }
#pragma unroll
    for (uint32_t i = 0; i < kLanePoints; ++i) {
      const Rgb colour = colours.get(i);
      if (seen[i].depth <= back_of_surface(projection, fronts[i]))
        visit(seen[i], __byte_perm(colour, 0, 0x4241), __byte_perm(colour, 1, 0x5054));
    }
  }

  __device__ __forceinline__ void add(uint32_t pixel, uint32_t red_green, uint32_t blue_count) const {
    ColourSum& sum = target_.sums[pixel];
    atomic_add(&sum.red_green, uint64_t{red_green >> 16} << 32 | (red_green & 0xFFFF));
    atomic_add(&sum.blue_count, uint64_t{blue_count >> 16} << 32 | (blue_count & 0xFFFF));
  }

  Target target_;
  Scratch& scratch_;
};

}  // namespace pixelrace
