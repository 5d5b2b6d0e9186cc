// Draws dense groups, a batch at a time. A few lanes test each group, and each lane draws a quarter of a
// leaf.
#pragma once

#include "cuda/tuned/visible_groups.cuh"

namespace pixelrace {

/// Every lane of the warp calls each method.
template <Sites kSites>
class DenseDrawer {
  /// A lane tests a run of so many quarters at a time: the same one of neighbouring leaves.
  static constexpr uint32_t kRun = 8, kRuns = kGroupLeaves * kLeafQuarters / kRun;

 public:
  static constexpr uint32_t kMostGroups = 16, kSlots = kLargestDenseArea;

  struct Scratch {
    DenseGroup groups[kMostGroups];
    uint32_t slots[kSlots], spares[32];
    /// The quarters that may show, counted through all of `groups`. Later, the slots that a point has won.
    uint16_t waiting[32 + 32 * kRun];
    /// The numbers of the batch's groups that are not hidden.
    uint8_t open[kMostGroups];
  };

  __device__ __forceinline__ DenseDrawer(const DeviceTiles& tiles, Cell* cells, Scratch& scratch)
      : tiles_(tiles), cells_(cells), scratch_(scratch) {}

  /// The first `count` lanes bring an entry each. Returns the slots that their patches took.
  __device__ __forceinline__ uint32_t draw(Listed entry, uint32_t count) {
    const uint32_t lane = threadIdx.x % 32;
    uint32_t kind = 0, area = 0;
    if (lane < count) {
      const ClusterArrays tile = load_read_only(&tiles_.tiles[entry.tile()]);
      const DenseGroup group = DenseGroup::of(projection_for<kSites>(tiles_, tile.site), tile, entry.place());
      scratch_.groups[lane] = group;
      kind = tile.site * kCodings + entry.coding();
      area = group.area();
    }
    const uint32_t end = running_sum(area);
    const uint32_t large = __ballot_sync(kAllLanes, area > kLargestSmallArea);
    // A batch is as many neighbours as share their site and coding, and have room for their patches.
    for (uint32_t first = 0; first < count;) {
      const uint32_t start = __shfl_sync(kAllLanes, end - area, first),
                     own_kind = __shfl_sync(kAllLanes, kind, first);
      const uint32_t others =
          __ballot_sync(kAllLanes, lane >= count || kind != own_kind || end - start > kSlots);
      const uint32_t size = __ffs(others >> first) - 1;
      if (lane - first < size)
        scratch_.groups[lane].test.patch = __cvta_generic_to_shared(scratch_.slots + (end - area - start));
      __syncwarp();
      if (draw_batch(first, size, own_kind, large))
        send_winners(end - start, __shfl_sync(kAllLanes, end - start, first + size - 1));
      __syncwarp();
      first += size;
    }
    return __shfl_sync(kAllLanes, end, count - 1);
  }

 private:
  static constexpr bool kIsMasked = kSites == Sites::kAnyMasked;
  /// In a patch up to this size, a quarter seldom spans more than two pixels.
  static constexpr uint32_t kLargestSmallArea = 48;

  /// If `groups` share the warp, each gets 2 to the power of this many lanes.
  __device__ __forceinline__ static uint32_t lanes_shift(uint32_t groups) { return __clz(groups - 1) - 27; }

  /// `large` has a bit for each group whose patch is not small. Returns false if all the groups are hidden.
  __device__ __forceinline__ bool draw_batch(uint32_t first, uint32_t size, uint32_t kind, uint32_t large) {
    const uint32_t lane = threadIdx.x % 32, shift = lanes_shift(size), lanes = 1U << shift;
    const uint32_t number = first + min(lane >> shift, size - 1);
    const DenseGroup& group = scratch_.groups[number];
    const OwnSlots own{lane & (lanes - 1), lanes, lane >> shift < size ? group.area() : 0};
    const uint32_t open_lanes = __ballot_sync(kAllLanes, group.fill_patch(own, cells_));
    const bool is_open = lane - first < size && open_lanes >> ((lane - first) << shift) << (32 - lanes) != 0;
    const uint32_t open = __ballot_sync(kAllLanes, is_open);
    if (open == 0) return false;
    if (is_open) scratch_.open[rank_in(open)] = lane;
    __syncwarp();
    draw_open_groups(__popc(open), kind, (large & open) != 0);
    return true;
  }

  /// Commits the points that hold one of the first `slots`. A lane brings the `end` of its group's patch,
  /// which is not above zero before the batch. Committing waits for a colour, so the winners are listed
  /// first.
  __device__ __forceinline__ void send_winners(int end, uint32_t slots) {
    constexpr uint32_t kAtOnce = 4;
    const uint32_t lane = threadIdx.x % 32;
    uint32_t waiting = 0;
#pragma unroll 1
    for (uint32_t first = 0; first < slots;) {
#pragma unroll
      for (uint32_t i = 0; i < kAtOnce; ++i, first += 32) {
        const bool is_won = first + lane < slots && (scratch_.slots[first + lane] & kNoPoint) == 0;
        list(is_won, first + lane, waiting);
      }
      __syncwarp();
#pragma unroll 1
      while (waiting > (first < slots ? 31 : 0)) {
        const uint32_t taken = min(waiting, 32U);
        waiting -= taken;
        const int slot = scratch_.waiting[waiting + min(lane, taken - 1)];
        uint32_t number = 0;
        for (uint32_t step = kMostGroups / 2; step > 0; step /= 2)
          number += __shfl_sync(kAllLanes, end, number + step - 1) <= slot ? step : 0;
        if (lane < taken) scratch_.groups[number].commit(scratch_.slots + slot, cells_);
      }
      __syncwarp();
    }
  }

  /// Adds the `entry` of each lane that `has` one to the `waiting`.
  __device__ __forceinline__ void list(bool has, uint32_t entry, uint32_t& waiting) {
    const uint32_t having = __ballot_sync(kAllLanes, has);
    if (has) (scratch_.waiting + waiting)[rank_in(having)] = entry;
    waiting += __popc(having);
  }

  /// Tests and drawing take turns, so that a leaf's later quarters meet what its earlier ones have drawn.
  __device__ __forceinline__ void draw_open_groups(uint32_t count, uint32_t kind, bool has_large) {
    // A group gets 8 or 16 lanes. Fewer would make more turns, but read parts of lines and meet in more
    // banks.
    const uint32_t lane = threadIdx.x % 32, shift = count > 2 ? 3 : 4, lanes = 1U << shift;
    uint32_t waiting = 0;
#pragma unroll 1
    for (uint32_t first = 0, done = 0; first < count;) {
      const uint32_t own = first + (lane >> shift), run = done + (lane & (lanes - 1));
      const uint32_t number = scratch_.open[min(own, count - 1)];
      const auto insets = [&](int axis) {
        return load_read_only(reinterpret_cast<const uint4*>(scratch_.groups[number].boxes->insets[axis]) +
                              run);
      };
      const uint4 x = insets(0), y = insets(1), z = insets(2);
      done = (done + lanes) % kRuns;
      if (done == 0) first += 32 >> shift;
      has_large ? test_run<3>(own < count, number, run, x, y, z, waiting)
                : test_run<2>(own < count, number, run, x, y, z, waiting);
      draw_down(kind, first < count ? 31 : 0, waiting);
    }
  }

  /// Adds those of each lane's quarters that may show to the `waiting`.
  template <uint32_t kSide>
  __device__ __forceinline__ void test_run(bool has_group, uint32_t number, uint32_t run, uint4 x, uint4 y,
                                           uint4 z, uint32_t& waiting) {
    constexpr uint32_t kAtOnce = 4;
    const DenseGroup& group = scratch_.groups[number];
    const QuarterTest test = group.test;
    const uint32_t first_leaf = run * kRun % kGroupLeaves, quarter = run * kRun / kGroupLeaves;
    const uint32_t entry = computed_once((number * kGroupLeaves + first_leaf) * kLeafQuarters + quarter);
    // The longer test stays a loop, for the instruction cache's sake.
    constexpr int kUnrolled = kSide == 2 ? kRun / kAtOnce : 1;
#pragma unroll kUnrolled
    for (uint32_t first = 0; first < kRun; first += kAtOnce) {
      const InsetPair pairs[]{{x.x, y.x, z.x}, {x.y, y.y, z.y}};
      x = {x.z, x.w};
      y = {y.z, y.w};
      z = {z.z, z.w};
      bool survives[kAtOnce];
#pragma unroll
      for (uint32_t i = 0; i < kAtOnce; ++i) {
        const LeafMask hidden = ~group.mask_of<kIsMasked>(first_leaf + first + i);
        const bool has_points =
            has_group & (static_cast<uint16_t>(hidden >> quarter * kQuarterPoints) != 0xFFFF);
        survives[i] = test.may_show<kSide>(pairs[i / 2], i % 2 == 1) & has_points;
      }
#pragma unroll
      for (uint32_t i = 0; i < kAtOnce; ++i) list(survives[i], entry + (first + i) * kLeafQuarters, waiting);
    }
  }

  /// Draws a quarter in each lane, until no more than `left` are `waiting`.
  __device__ __forceinline__ void draw_down(uint32_t kind, uint32_t left, uint32_t& waiting) {
    if (waiting <= left) return;
    const uint32_t lane = threadIdx.x % 32;
    __syncwarp();
    with_coding(kind % kCodings, [&](auto coding) {
#pragma unroll 1
      do {
        const uint32_t taken = min(waiting, 32U);
        waiting -= taken;
        // Lanes that are left over repeat the last. With a branch around them, the compiler would take the
        // whole kernel for divergent.
        const uint32_t first = scratch_.waiting[waiting + min(lane, taken - 1)] * kQuarterPoints;
        scratch_.groups[first / kGroupPoints].template draw_quarter<decltype(coding), kIsMasked>(
            projection_for<kSites>(tiles_, kind / kCodings), first % kGroupPoints, lane >= taken,
            scratch_.spares + lane, cells_);
        __syncwarp();
      } while (waiting > left);
    });
  }

  const DeviceTiles& tiles_;
  Cell* cells_;
  Scratch& scratch_;
};

}  // namespace pixelrace
