// A leaf that may be seen, and how a lane reads eight of its points.
#pragma once

#include "cuda/kernels/clusters/cull.hpp"
#include "cuda/tuned/warp.cuh"

namespace pixelrace {

constexpr uint32_t kLanePoints = 8;

/// Written so that it folds away where the mask is known to be kWholeLeaf.
__device__ __forceinline__ bool has(LeafMask shown, uint32_t place) { return (~shown >> place & 1) == 0; }

/// What the lane that tested a leaf hands to the lanes that work on it.
struct alignas(16) VisibleLeaf {
  Leaf leaf;
  /// The positions and the colours of its group.
  const uint8_t *planes, *colours;
  /// A byte for each exponent of the group's steps, and above them the leaf's place in the group.
  uint32_t steps_and_place;
  /// The bits of its footprint's nearest depth.
  uint32_t nearest;
  /// Its footprint, from the corner of the projection's rect.
  uint16_t left, top;
  uint8_t width, area;
  /// How many of its group's points are no padding.
  uint16_t group_points;

  __device__ __forceinline__ static uint32_t pack(Float3 step) {
    return bits_of(step.x) >> 23 | bits_of(step.y) >> 15 | bits_of(step.z) >> 7;
  }
  __device__ __forceinline__ Float3 step() const {
    constexpr uint32_t kExponent = 0xFFU << 23;
    return {float_of(steps_and_place << 23 & kExponent), float_of(steps_and_place << 15 & kExponent),
            float_of(steps_and_place << 7 & kExponent)};
  }
  __device__ __forceinline__ uint32_t first_point() const { return (steps_and_place >> 24) * kLeafPoints; }
};

/// Gives a point less the anchor in one fma an axis, with no conversion: a field is put in the mantissa of
/// 2^23, and the corner takes that off again. It rounds nothing where `suits` holds, as for a survey's grid.
class FoldingDecoder {
 public:
  __device__ __forceinline__ static bool suits(const Group& group, Float3 anchor) {
    bool holds = true;
    for (int axis = 0; axis < 3; ++axis) {
      const float step = along(group.step, axis), from = along(anchor, axis);
      const float per_step = float_of(bits_of(0x1p127F) - bits_of(step));
      const float reach = fabsf(along(group.box.centre, axis) - from) + 2 * along(group.box.half, axis);
      holds =
          holds && step < 0x1p100F && rintf(from * per_step) * step == from && reach < 0.99F * kShift * step;
    }
    return holds;
  }

  __device__ __forceinline__ FoldingDecoder(const Leaf& leaf, Float3 step, Float3 anchor)
      : corner_{fmaf(-kShift, step.x, leaf.corner.x - anchor.x),
                fmaf(-kShift, step.y, leaf.corner.y - anchor.y),
                fmaf(-kShift, step.z, leaf.corner.z - anchor.z)},
        step_(step),
        y_shift_(leaf.width(0)),
        z_shift_(leaf.width(0) + leaf.width(1)),
        x_mask_(~(~0U << leaf.width(0))),
        y_mask_(~(~0U << leaf.width(1))),
        z_mask_(~(~0U << leaf.width(2))) {}

  /// Whatever lies above the fields is passed over.
  template <class Word>
  __device__ __forceinline__ Float3 operator()(Word word) const {
    const auto field = [](Word bits, uint32_t mask) {
      return float_of((static_cast<uint32_t>(bits) & mask) | bits_of(kShift));
    };
    return {fmaf(field(word, x_mask_), step_.x, corner_.x),
            fmaf(field(word >> y_shift_, y_mask_), step_.y, corner_.y),
            fmaf(field(word >> z_shift_, z_mask_), step_.z, corner_.z)};
  }

 private:
  static constexpr float kShift = 0x1p23F;

  Float3 corner_, step_;
  uint32_t y_shift_, z_shift_, x_mask_, y_mask_, z_mask_;
};

/// How a group's points are read: their size, and whether a FoldingDecoder suits them.
template <uint32_t kPointBytes, bool kIsFolded>
struct Coding {
  static constexpr uint32_t kBytes = kPointBytes;
  static constexpr bool kFolds = kIsFolded;
};

constexpr uint32_t kCodings = 8;

__device__ __forceinline__ uint32_t unfolded_coding(uint32_t bytes) {
  return bytes <= 6 ? bytes - 2 : bytes / 4 + 3;
}
__device__ __forceinline__ uint32_t coding_of(const Group& group, Float3 anchor) {
  return group.bytes <= 5 && FoldingDecoder::suits(group, anchor) ? group.bytes - 4
                                                                  : unfolded_coding(group.bytes);
}

template <class Visit>
__device__ __forceinline__ void with_coding(uint32_t coding, Visit visit) {
  if (coding < 2) return coding == 0 ? visit(Coding<4, true>()) : visit(Coding<5, true>());
  if (coding < 4) return coding == 2 ? visit(Coding<4, false>()) : visit(Coding<5, false>());
  if (coding < 6) return coding == 4 ? visit(Coding<6, false>()) : visit(Coding<8, false>());
  visit(Coding<kRawBytes, false>());
}

/// A lane's eight positions, still packed, from as few and as wide loads as their size allows. They are
/// streamed, like all that a frame reads only once, so that the cells stay in the L2 cache.
template <uint32_t kBytes>
struct LanePositions {
  uint32_t words[2 * kBytes];

  __device__ __forceinline__ LanePositions(const uint8_t* planes, uint32_t first) {
    load_plane(0, planes + 4 * first);
    const uint8_t* upper = planes + 4 * kGroupPoints;
    if constexpr (kBytes == 5) {
      const uint2 v = __ldcs(reinterpret_cast<const uint2*>(upper + first));
      words[8] = v.x;
      words[9] = v.y;
    }
    if constexpr (kBytes == 6) load_four(8, upper + 2 * first);
    if constexpr (kBytes >= 8) load_plane(8, upper + 4 * first);
    if constexpr (kBytes == kRawBytes) load_plane(16, upper + 4 * (kGroupPoints + first));
  }

  template <class Decoder>
  __device__ __forceinline__ Float3 get(const Decoder& decode, uint32_t i) const {
    if constexpr (kBytes == 4) {
      return decode(words[i]);
    } else if constexpr (kBytes == kRawBytes) {
      return {float_of(words[i]), float_of(words[8 + i]), float_of(words[16 + i])};
    } else {
      constexpr uint32_t kBits = 8 * (kBytes - 4), kPerWord = 32 / kBits;
      constexpr uint32_t kMask = std::is_same_v<Decoder, FoldingDecoder> ? ~0U : ~0U >> (32 - kBits);
      const uint32_t upper = words[8 + i / kPerWord] >> i % kPerWord * kBits & kMask;
      return decode(uint64_t{upper} << 32 | words[i]);
    }
  }

 private:
  __device__ __forceinline__ void load_four(int at, const uint8_t* from) {
    const uint4 v = __ldcs(reinterpret_cast<const uint4*>(from));
    words[at] = v.x;
    words[at + 1] = v.y;
    words[at + 2] = v.z;
    words[at + 3] = v.w;
  }
  __device__ __forceinline__ void load_plane(int at, const uint8_t* from) {
    load_four(at, from);
    load_four(at + 4, from + 16);
  }
};

/// A function from a lane's positions and one's place among them to where that point lands.
template <class Coding>
__device__ __forceinline__ auto projector_for(const Projection& projection, const Leaf& leaf, Float3 step) {
  using Positions = LanePositions<Coding::kBytes>;
  if constexpr (Coding::kFolds) {
    return [&projection, decode = FoldingDecoder(leaf, step, projection.anchor)](const Positions& positions,
                                                                                 uint32_t i) {
      return projection.of_anchored(positions.get(decode, i));
    };
  } else {
    return [&projection, decode = LeafDecoder(leaf, step)](const Positions& positions, uint32_t i) {
      return projection(positions.get(decode, i));
    };
  }
}

struct LaneColours {
  uint32_t words[7];

  __device__ __forceinline__ LaneColours(const uint8_t* colours, uint32_t first) {
    const auto* packed = reinterpret_cast<const uint2*>(colours + 3 * first);
    const uint2 a = __ldcs(packed), b = __ldcs(packed + 1), c = __ldcs(packed + 2);
    words[0] = a.x;
    words[1] = a.y;
    words[2] = b.x;
    words[3] = b.y;
    words[4] = c.x;
    words[5] = c.y;
    words[6] = 0;
  }
  __device__ __forceinline__ Rgb get(uint32_t i) const {
    return __funnelshift_r(words[3 * i / 4], words[3 * i / 4 + 1], 24 * i) & 0xFFFFFF;
  }
};

}  // namespace pixelrace
