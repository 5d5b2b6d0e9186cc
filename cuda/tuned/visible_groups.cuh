// Lists the groups in view, roughly from front to back so that near ones can hide far ones.
#pragma once

#include "cuda/tuned/group_patch.cuh"
#include "cuda/tuned/overlap.cuh"
#include "cuda/tuned/tiles.cuh"

namespace pixelrace {

/// Eight to an octave of depth, from 2^-12 to 2^20. The order only affects speed.
constexpr uint32_t kDepthBins = 256;
/// A warp's pool is emptied whenever the coding changes, so sparse groups are first sorted by that. Codings
/// that are this far apart seldom meet in one cloud, and share their bins.
constexpr uint32_t kCodingBins = 4;
/// The dense groups come after all the others, in bins of their own.
constexpr uint32_t kSparseBins = kDepthBins * kCodingBins, kBins = 2 * kSparseBins;
constexpr uint32_t kOutOfView = ~0U;
constexpr int kLargestSeededArea = 300;
/// As many as the list can tell apart, and a grid can hold.
constexpr size_t kMostTilesAtOnce = 65535;

/// An entry of the list.
struct Listed {
  uint32_t bits;

  __device__ __forceinline__ static Listed of(uint32_t tile, uint32_t place, uint32_t coding,
                                              uint32_t flags) {
    return {coding << 29 | flags | (tile * kTileGroups + place)};
  }

  __device__ __forceinline__ uint32_t tile() const { return bits % kWellInView / kTileGroups; }
  __device__ __forceinline__ uint32_t place() const { return bits % kTileGroups; }
  __device__ __forceinline__ uint32_t coding() const { return bits >> 29; }
  /// It is dense enough on screen for its seeds to hide something.
  __device__ __forceinline__ bool is_seeded() const { return (bits & kSeeded) != 0; }

  __device__ __forceinline__ bool is_well_in_view() const { return (bits & kWellInView) != 0; }

  static constexpr uint32_t kSeeded = 1U << 28, kWellInView = 1U << 27;
};

struct alignas(8) Ticket {
  Listed entry;
  /// Its place within its bin times kBins, plus the bin; or kOutOfView.
  uint32_t seat;
};

constexpr int kWarpsPerBlock = 4;

/// How far the drawing warps have claimed each part of the list.
struct alignas(256) Claims {
  uint32_t sparse, dense;
};

struct ListCounters {
  /// All are zero between one list and the next.
  uint32_t bin_sizes[kBins];
  /// One counter would be the bottleneck, so each warp of a block has its own, far from the others.
  Claims claims[kWarpsPerBlock];
  /// How many groups are listed before the dense ones, and in all.
  uint32_t sparse, all;
};

struct VisibleGroups {
  ListCounters* counters;
  /// One for each thread of the culling kernels.
  Ticket* tickets;
  uint32_t* list;

  /// All threads of the kernel that reads the list call this, which saves the next list a launch.
  __device__ __forceinline__ void empty_bins() const {
    for (uint32_t bin = blockIdx.x * blockDim.x + threadIdx.x; bin < kBins; bin += gridDim.x * blockDim.x)
      counters->bin_sizes[bin] = 0;
  }
};

__device__ __forceinline__ uint32_t bin_of(const Group& group, uint32_t coding, const Footprint& seen,
                                           bool dense) {
  const uint32_t coding_bin = coding % kCodingBins;
  if (dense) {
    // The largest patches, and then the widest points, take longest. They go first, so that no warp ends
    // alone.
    const auto area = static_cast<float>(seen.pixels.area());
    const uint32_t half_octaves = min((bits_of(kLargestDenseArea) - bits_of(area)) >> 22, 15U);
    // Fine bins that repeat sixteen times an octave put the front of a tree before its back. They also part
    // neighbours, which only wide points repay.
    const uint32_t fine = has_wide_points(group) ? (bits_of(seen.nearest) >> 15) % 16 : 0;
    return kSparseBins + (half_octaves * kCodingBins + kCodingBins - 1 - coding_bin) * 16 + fine;
  }
  const int octave_eighths =
      static_cast<int>(bits_of(seen.nearest) >> 20) - static_cast<int>(bits_of(0x1p-12F) >> 20);
  return coding_bin * kDepthBins + clamped(octave_eighths, 0, static_cast<int>(kDepthBins) - 1);
}

/// A block of the culling kernels takes this many groups of one tile.
constexpr uint32_t kCullingBlock = 256;

/// The first blocks test the groups while all clear the cells, if there are any, which saves a launch.
/// Without cells, the list is for a FrontSummer, and no group counts as dense.
__global__ void __launch_bounds__(kCullingBlock)
    cull_groups(const __grid_constant__ DeviceTiles tiles, VisibleGroups visible, Cell* cells) {
  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  follow_the_last_kernel();
  const uint32_t cell_count = cells != nullptr ? static_cast<uint32_t>(tiles.first_site.rect.area()) : 0;
  for (uint32_t i = thread; i < cell_count; i += gridDim.x * blockDim.x) cells[i] = kEmptyCell;
  const uint32_t number = blockIdx.x / (tiles.groups_each / kCullingBlock),
                 place = thread - number * tiles.groups_each;
  if (number >= tiles.count) return;
  // Few bins take most groups, so a block counts its own first.
  __shared__ uint32_t seats[kBins];
  for (uint32_t bin = threadIdx.x; bin < kBins; bin += kCullingBlock) seats[bin] = 0;
  __syncthreads();

  Ticket ticket{{}, kOutOfView};
  if (const ClusterArrays& tile = tiles.tiles[number]; place < tile.group_count) {
    const Group group = load_read_only(&tile.groups[place]);
    const Projection& projection = tiles.site_of(tile);
    const Footprint seen = footprint(projection, group.box, Slack(projection, group));
    if (!seen.pixels.empty()) {
      const uint32_t coding = coding_of(group, projection.anchor);
      const uint32_t bin = bin_of(group, coding, seen, cells != nullptr && is_dense(group, seen));
      const uint32_t flags = (seen.pixels.area() <= kLargestSeededArea ? Listed::kSeeded : 0) |
                             (is_well_in_view(projection, group, seen) ? Listed::kWellInView : 0);
      ticket = {Listed::of(number, place, coding, flags), atomicAdd(&seats[bin], 1) * kBins + bin};
    }
  }
  __syncthreads();
  for (uint32_t bin = threadIdx.x; bin < kBins; bin += kCullingBlock) {
    if (seats[bin] != 0) seats[bin] = atomicAdd(&visible.counters->bin_sizes[bin], seats[bin]);
  }
  __syncthreads();
  if (ticket.seat != kOutOfView) ticket.seat += seats[ticket.seat % kBins] * kBins;
  visible.tickets[thread] = ticket;
}

__global__ void __launch_bounds__(kCullingBlock) list_groups(VisibleGroups visible) {
  constexpr uint32_t kBinsEach = kBins / kCullingBlock;
  struct alignas(16) Bins {
    uint32_t each[kBinsEach];
  };
  __shared__ Bins bin_starts[kCullingBlock];
  __shared__ uint32_t warp_totals[kCullingBlock / 32];
  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  follow_the_last_kernel();
  ListCounters& counters = *visible.counters;
  const Ticket ticket = visible.tickets[thread];
  Bins bins = reinterpret_cast<const Bins*>(counters.bin_sizes)[threadIdx.x];
  uint32_t own = 0;
  for (const uint32_t size : bins.each) own += size;
  uint32_t end = running_sum(own);
  if (lane == 31) warp_totals[threadIdx.x / 32] = end;
  __syncthreads();
  for (uint32_t warp = 0; warp < threadIdx.x / 32; ++warp) end += warp_totals[warp];
  if (thread == kSparseBins / kBinsEach - 1) counters.sparse = end;
  if (thread == kCullingBlock - 1) counters.all = end;
  if (thread < kWarpsPerBlock) counters.claims[thread].sparse = counters.claims[thread].dense = 0;
#pragma unroll
  for (int i = kBinsEach - 1; i >= 0; --i) {
    end -= bins.each[i];
    bins.each[i] = end;
  }
  bin_starts[threadIdx.x] = bins;
  __syncthreads();

  if (ticket.seat == kOutOfView) return;
  const uint32_t bin = ticket.seat % kBins;
  visible.list[bin_starts[bin / kBinsEach].each[bin % kBinsEach] + ticket.seat / kBins] = ticket.entry.bits;
}

}  // namespace pixelrace
