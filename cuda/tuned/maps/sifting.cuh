// Depth and index maps of a sorted copy. Merely reading every point would take longer than all of this does.
//
// Where a group falls on few pixels, a block reads only its 4-byte sketches. Those that surely land on a
// pixel put a bound on that pixel's depth, in a patch of shared memory. A point whose sketch is past the
// bounds of all the pixels that it may land on cannot win or tie. The few others are read and drawn exactly,
// so a sketch never reaches the result.
#pragma once

#include "cuda/tuned/maps/sifting_plan.cuh"

namespace pixelrace {

// The next four are single instructions that the compiler would wrap in branches or in arithmetic on
// addresses.

/// It is within one step of the last bit, which a plan allows for, and saves the two fmas of `reciprocal`.
__device__ __forceinline__ float rough_reciprocal(float value) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

__device__ __forceinline__ uint32_t read_shared(uint32_t address) {
  uint32_t value;
  asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(value) : "r"(address));
  return value;
}

__device__ __forceinline__ void write_shared_if(bool condition, uint32_t address, uint32_t value) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.volatile.shared.u32 [%0], %1; }" ::"r"(address),
               "r"(value), "r"(static_cast<uint32_t>(condition)));
}

/// Loads a value without its neighbours, which a cache would otherwise fetch too.
template <class T>
__device__ __forceinline__ T load_alone(const T* from) {
  T value;
#pragma unroll
  for (uint32_t i = 0; i < sizeof(T) / sizeof(uint4); ++i) {
    uint4& v = reinterpret_cast<uint4*>(&value)[i];
    asm("ld.global.nc.L1::no_allocate.L2::64B.v4.u32 {%0,%1,%2,%3}, [%4];"
        : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
        : "l"(reinterpret_cast<const uint4*>(from) + i));
  }
  return value;
}

constexpr uint32_t kSiftingThreads = Sketch::kRuns;

struct SiftingScratch {
  /// No sketch of a pixel's winner is deeper.
  uint32_t bounds[kPatchPixels];
  uint32_t kept_count;
  uint16_t kept[kGroupPoints];
};

/// Added to a number from 0 to 128, this leaves its whole part in the third byte and its fraction below.
constexpr float kFixedPoint = 128;

/// A plan in the form that each sketch needs.
struct SketchView {
  Row to_u, to_v, to_depth;
  float start;
  /// Without any of these bits, a fraction is below twice the pixel error and may belong to the pixel before.
  uint32_t sure_bits;
  /// The patch's address in shared memory, and the bytes of a row in the place of a whole part.
  uint32_t patch, row_bytes;

  __device__ __forceinline__ SketchView(const SiftingPlan& plan, const SiftingScratch& scratch)
      : to_u(plan.to_u),
        to_v(plan.to_v),
        to_depth(plan.to_depth),
        start(kFixedPoint + plan.pixel_error),
        sure_bits(computed_once(-static_cast<uint32_t>(plan.pixel_error * 0x1p17F) & 0xFFFF)),
        patch(computed_once(__cvta_generic_to_shared(scratch.bounds))),
        row_bytes(computed_once(4 * plan.width << 16)) {}
};

struct SketchLanding {
  bool is_u_sure, is_v_sure;
  /// Where the bound lies of its pixel, or of the last pixel that it may land on.
  uint32_t address;
  uint32_t depth;

  __device__ __forceinline__ SketchLanding(Sketch sketch, const SketchView& view) {
    const Float3 numbers = sketch.numbers();
    const float z = view.to_depth(numbers), shrink = rough_reciprocal(z);
    const uint32_t u = bits_of(fmaf(view.to_u(numbers), shrink, view.start));
    const uint32_t v = bits_of(fmaf(view.to_v(numbers), shrink, view.start));
    is_u_sure = (u & view.sure_bits) != 0;
    is_v_sure = (v & view.sure_bits) != 0;
    // A dot product of bytes picks out a whole part and scales it in one instruction.
    address = __dp4a(u, 4U << 16, __dp4a(v, view.row_bytes, view.patch));
    depth = bits_of(z);
  }
};

/// Starts the patch from what is drawn already. Returns whether any of the group may show.
__device__ __forceinline__ bool start_patch(const SiftingPlan& plan, const PixelRect& rect, const Cell* cells,
                                            SiftingScratch& scratch) {
  bool may_show = false;
#pragma unroll 1
  for (int i = threadIdx.x; i < plan.width * plan.height; i += kSiftingThreads) {
    const int row = static_cast<int>((i + 0.5F) * rough_reciprocal(plan.width));
    const int x = plan.left + i - row * plan.width, y = plan.top + row;
    const bool is_inside = x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
    const uint32_t depth = is_inside ? early_depth(cells, rect.index(x, y)) : 0;
    // A group is less than a quarter deeper than its nearest point, so twice that is as good as empty.
    const uint32_t bound = min(depth, plan.nearest + (1 << 23)) + plan.depth_shift + plan.margin;
    scratch.bounds[i] = depth >= plan.nearest ? bound : 0;
    may_show |= depth >= plan.nearest;
  }
  if (threadIdx.x == 0) scratch.kept_count = 0;
  return __syncthreads_or(may_show) != 0;
}

/// Lists the points that may win their pixel, and those whose pixel is uncertain. A warp stays on a dozen
/// pixels throughout, so its reads meet in no bank, and soon few of its points need a store.
__device__ __forceinline__ void sift(const uint4 (&words)[Sketch::kRun / 4], const SketchView& view,
                                     uint32_t margin, SiftingScratch& scratch) {
  uint32_t addresses[Sketch::kRun], depths[Sketch::kRun];
#pragma unroll
  for (uint32_t k = 0; k < Sketch::kRun; ++k) {
    const uint4 four = words[k / 4];
    const SketchLanding landing({k % 4 == 0   ? four.x
                                 : k % 4 == 1 ? four.y
                                 : k % 4 == 2 ? four.z
                                              : four.w},
                                view);
    const bool is_sure = landing.is_u_sure & landing.is_v_sure;
    addresses[k] = landing.address;
    depths[k] = is_sure ? landing.depth : 0;
    // This is the racy depth test, and here it is right: any bound is a true one, so a lost update only keeps
    // a few more points.
    const uint32_t bound = landing.depth + margin;
    write_shared_if(is_sure & (bound < read_shared(landing.address)), landing.address, bound);
  }
  __syncthreads();
  uint32_t kept = 0;
#pragma unroll
  for (uint32_t k = 0; k < Sketch::kRun; ++k) {
    if (depths[k] <= read_shared(addresses[k])) kept |= 1U << k;
  }
  if (kept != 0) {
    uint16_t* next = scratch.kept + atomicAdd(&scratch.kept_count, __popc(kept));
#pragma unroll 1
    for (; kept != 0; kept &= kept - 1) *next++ = Sketch::kRun * threadIdx.x + __ffs(kept) - 1;
  }
  __syncthreads();
}

/// Whether the point may win any of the one to four pixels that it may land on.
__device__ __forceinline__ bool may_win(Sketch sketch, const SketchView& view) {
  const SketchLanding landing(sketch, view);
  const uint32_t last = landing.address, left = landing.is_u_sure ? 0 : 4;
  const uint32_t above = last - (landing.is_v_sure ? 0 : view.row_bytes >> 16);
  return landing.depth <= max(max(read_shared(last), read_shared(last - left)),
                              max(read_shared(above), read_shared(above - left)));
}

/// A kept point on its way from memory. It is drawn once the next group's loads are under way too.
template <class T>
struct PendingPoint {
  static constexpr uint32_t kNoCamera = ~0U;
  RowPoint<T> point;
  uint32_t camera = kNoCamera;

  __device__ __forceinline__ void draw(const MapCameras& views, Cell* all_cells) {
    if (camera != kNoCamera)
      compete(fragment_of<false>(point, views, camera), kEmptyDepth, views.image_of(camera, all_cells));
    *this = {};
  }
};

template <class T>
__device__ __forceinline__ void draw_kept_points(const RowPoint<T>* points, const Sketch* sketches,
                                                 const SiftingPlan& plan, const MapCameras& views,
                                                 SiftingScratch& scratch, PendingPoint<T>& waiting,
                                                 Cell* all_cells) {
  uint4 words[Sketch::kRun / 4];
#pragma unroll
  for (uint32_t k = 0; k < Sketch::kRun / 4; ++k)
    words[k] = __ldg(reinterpret_cast<const uint4*>(sketches) + k * kSiftingThreads + threadIdx.x);
  const bool may_show = start_patch(plan, views.rect, views.image_of(plan.camera, all_cells), scratch);
  waiting.draw(views, all_cells);
  if (!may_show) return;
  const SketchView view(plan, scratch);
  sift(words, view, plan.margin, scratch);
#pragma unroll 1
  for (uint32_t i = threadIdx.x, count = scratch.kept_count; i < count; i += kSiftingThreads) {
    const uint32_t point = scratch.kept[i];
    if (!may_win(sketches[Sketch::slot_of(point)], view)) continue;
    waiting.draw(views, all_cells);
    waiting = {load_alone(points + point), plan.camera};
  }
  __syncthreads();
}

/// A thread's points go through each step together, so that their reads are in flight at once.
template <bool kDistorts, class T>
__device__ __forceinline__ void draw_all(const RowPoint<T>* points, uint32_t count, const MapCameras& views,
                                         uint32_t camera, Cell* cells) {
  constexpr int kTogether = 4;
#pragma unroll 1
  for (uint32_t i = threadIdx.x; i < count; i += kTogether * kSiftingThreads) {
    RowPoint<T> own[kTogether];
    Fragment fragments[kTogether];
    uint32_t fronts[kTogether];
#pragma unroll
    for (int k = 0; k < kTogether; ++k) own[k] = points[min(i + k * kSiftingThreads, count - 1)];
#pragma unroll
    for (int k = 0; k < kTogether; ++k) {
      fragments[k] = fragment_of<kDistorts>(own[k], views, camera);
      fronts[k] = fragments[k].pixel != kNoPixel ? early_depth(cells, fragments[k].pixel) : 0;
    }
#pragma unroll
    for (int k = 0; k < kTogether; ++k) compete(fragments[k], fronts[k], cells);
  }
}

/// Each block takes groups from the list until none is left.
template <class T, bool kDistorts>
__global__ void __launch_bounds__(kSiftingThreads, 8)
    draw_sifted(const __grid_constant__ MapPoints points, const __grid_constant__ MapCameras views,
                const SiftingPlan* plans, const uint32_t* plan_count, Cell* all_cells) {
  follow_the_last_kernel();
  __shared__ SiftingScratch scratch;
  PendingPoint<T> waiting{};
  for (uint32_t next = blockIdx.x, count = *plan_count; next < count; next += gridDim.x) {
    const SiftingPlan plan = plans[next];
    const uint32_t first = plan.group * kGroupPoints;
    const RowPoint<T>* group = static_cast<const RowPoint<T>*>(points.list.data) + first;
    if (kDistorts || plan.width == 0) {
      Cell* cells = views.image_of(plan.camera, all_cells);
      draw_all<kDistorts>(group, min(points.list.count - first, kGroupPoints), views, plan.camera, cells);
    } else {
      draw_kept_points(group, points.sketches + first, plan, views, scratch, waiting, all_cells);
    }
  }
  waiting.draw(views, all_cells);
}

}  // namespace pixelrace
