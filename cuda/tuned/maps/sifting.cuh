// Depth and index maps of a sorted copy. Merely reading every point would take longer than all of this does.
//
// Where a group falls on few pixels, a block reads only its 4-byte sketches. Those that surely land on a
// pixel put a bound on that pixel's depth, in a patch of shared memory. A point whose sketch is past the
// bounds of all the pixels that it may land on cannot win or tie. The few others are read and drawn exactly,
// so a sketch never reaches the result.
#pragma once

#include "cuda/tuned/maps/sifting_plan.cuh"

namespace pixelrace {

constexpr uint32_t kSiftingThreads = 128, kSketchesEach = kGroupPoints / kSiftingThreads;

struct Sieve {
  /// No sketch of a pixel's winner is deeper. The one after the patch is never lowered.
  uint32_t bounds[kPatchPixels + 1];
  uint32_t kept_count;
  uint16_t kept[kGroupPoints];
};

/// Added to a number from 0 to 128, this leaves its whole part in the third byte and its fraction below.
constexpr float kFixedPoint = 128;

struct SketchLanding {
  /// In fixed point, with the doubt added.
  uint32_t u, v;
  uint32_t depth;

  __device__ __forceinline__ SketchLanding(Sketch sketch, const SiftingPlan& plan) {
    const Float3 numbers = sketch.numbers();
    const float z = plan.to_depth(numbers), start = kFixedPoint + plan.doubt;
    float shrink;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(shrink) : "f"(z));
    u = bits_of(fmaf(plan.to_u(numbers), shrink, start));
    v = bits_of(fmaf(plan.to_v(numbers), shrink, start));
    depth = bits_of(z);
  }

  /// In bytes. A dot product of bytes picks out a whole part and scales it in one instruction.
  __device__ __forceinline__ uint32_t offset(uint32_t width) const {
    return __dp4a(u, 4U << 16, __dp4a(v, 4 * width << 16, 0U));
  }
};

/// A fraction below this, moved to the top of a word, may belong to the pixel before.
__device__ __forceinline__ uint32_t doubtful_fraction(const SiftingPlan& plan) {
  return (static_cast<uint32_t>(plan.doubt * 0x1p17F) + 1) << 16;
}

/// Starts the patch from what is drawn already. Returns whether any of the group may show.
__device__ __forceinline__ bool start_patch(const SiftingPlan& plan, const PixelRect& rect, const Cell* cells,
                                            Sieve& sieve) {
  bool may_show = false;
  for (int i = threadIdx.x; i < plan.width * plan.height; i += kSiftingThreads) {
    const int row = static_cast<int>(__fdividef(i + 0.5F, plan.width));
    const int x = plan.left + i - row * plan.width, y = plan.top + row;
    const bool is_inside = x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
    const uint32_t depth = is_inside ? early_depth(cells, rect.index(x, y)) : 0;
    sieve.bounds[i] = depth == kEmptyDepth ? depth : depth + plan.margin;
    may_show |= depth >= plan.nearest;
  }
  if (threadIdx.x == 0) sieve.kept_count = 0;
  return __syncthreads_or(may_show) != 0;
}

/// Lists the points that may win their pixel, and those whose pixel is in doubt.
__device__ __forceinline__ void sift(const uint4 (&words)[kSketchesEach / 4], const SiftingPlan& plan,
                                     Sieve& sieve) {
  const auto bound = [&](uint32_t offset) {
    return reinterpret_cast<uint32_t*>(reinterpret_cast<char*>(sieve.bounds) + offset);
  };
  const uint32_t doubtful = doubtful_fraction(plan);
  uint32_t offsets[kSketchesEach], depths[kSketchesEach];
#pragma unroll
  for (uint32_t k = 0; k < kSketchesEach; ++k) {
    const uint4 four = words[k / 4];
    const SketchLanding landing({k % 4 == 0   ? four.x
                                 : k % 4 == 1 ? four.y
                                 : k % 4 == 2 ? four.z
                                              : four.w},
                                plan);
    const bool is_sure = landing.u << 16 >= doubtful && landing.v << 16 >= doubtful;
    offsets[k] = is_sure ? landing.offset(plan.width) : 4 * kPatchPixels;
    depths[k] = landing.depth;
    if (is_sure && landing.depth < *bound(offsets[k]))
      atomicMin(bound(offsets[k]), landing.depth + plan.margin);
  }
  __syncthreads();
  uint32_t kept = 0;
#pragma unroll
  for (uint32_t k = 0; k < kSketchesEach; ++k) kept |= depths[k] <= *bound(offsets[k]) ? 1U << k : 0;
  if (kept != 0) {
    uint16_t* next = sieve.kept + atomicAdd(&sieve.kept_count, __popc(kept));
    for (; kept != 0; kept &= kept - 1) {
      const uint32_t k = __ffs(kept) - 1;
      *next++ = k / 4 * (4 * kSiftingThreads) + 4 * threadIdx.x + k % 4;
    }
  }
  __syncthreads();
}

/// On any of the one to four pixels that the point may land on.
__device__ __forceinline__ bool may_win(Sketch sketch, const SiftingPlan& plan, const Sieve& sieve) {
  const SketchLanding landing(sketch, plan);
  const uint32_t* last = sieve.bounds + landing.offset(plan.width) / 4;
  const int left = landing.u << 16 < doubtful_fraction(plan) ? -1 : 0;
  const int up = landing.v << 16 < doubtful_fraction(plan) ? -plan.width : 0;
  return landing.depth <= max(max(last[0], last[left]), max(last[up], last[up + left]));
}

template <class T>
__device__ __forceinline__ void draw_survivors(const RowPoint<T>* points, const Sketch* sketches,
                                               const SiftingPlan& plan, const MapCamera& view, Sieve& sieve,
                                               Cell* cells) {
  uint4 words[kSketchesEach / 4];
#pragma unroll
  for (uint32_t k = 0; k < kSketchesEach / 4; ++k)
    words[k] = __ldg(reinterpret_cast<const uint4*>(sketches) + k * kSiftingThreads + threadIdx.x);
  if (!start_patch(plan, view.projection.rect, cells, sieve)) return;
  sift(words, plan, sieve);
  for (uint32_t i = threadIdx.x; i < sieve.kept_count; i += kSiftingThreads) {
    if (!may_win(sketches[sieve.kept[i]], plan, sieve)) continue;
    const RowPoint<T> own[1]{points[sieve.kept[i]]};
    draw_together<false>(own, view, false, cells);
  }
  __syncthreads();
}

template <bool kDistorts, class T>
__device__ __forceinline__ void draw_all(const RowPoint<T>* points, uint32_t count, const MapCamera& view,
                                         Cell* cells) {
#pragma unroll 1
  for (uint32_t i = threadIdx.x; i < count; i += 4 * kSiftingThreads) {
    RowPoint<T> own[4];
#pragma unroll
    for (int k = 0; k < 4; ++k) own[k] = points[min(i + k * kSiftingThreads, count - 1)];
    draw_together<kDistorts>(own, view, true, cells);
  }
}

/// Each block takes groups from the list until none is left.
template <class T, bool kDistorts, int kBlocks>
__global__ void __launch_bounds__(kSiftingThreads, kBlocks)
    draw_sifted(const __grid_constant__ MapPoints points, const __grid_constant__ MapCameras views,
                const SiftingPlan* plans, const uint32_t* plan_count, uint32_t area, Cell* all_cells,
                int ahead) {
  follow_the_last_kernel();
  __shared__ Sieve sieve;
  if (threadIdx.x == 0) sieve.bounds[kPatchPixels] = kEmptyDepth;
  for (uint32_t next = blockIdx.x, count = *plan_count; next < count; next += gridDim.x) {
    const SiftingPlan plan = plans[next];
    if (ahead && next + gridDim.x < count && threadIdx.x < kGroupPoints / 32) {
      const SiftingPlan& later = plans[next + gridDim.x];
      if (later.width != 0) prefetch(points.sketches + later.group * kGroupPoints + threadIdx.x * 32);
    }
    const uint32_t first = plan.group * kGroupPoints;
    const RowPoint<T>* group = static_cast<const RowPoint<T>*>(points.list.data) + first;
    Cell* cells = all_cells + size_t{plan.camera} * area;
    if (kDistorts || plan.width == 0) {
      draw_all<kDistorts>(group, min(points.list.count - first, kGroupPoints), views[plan.camera], cells);
    } else {
      draw_survivors(group, points.sketches + first, plan, views[plan.camera], sieve, cells);
    }
  }
}

}  // namespace pixelrace
