#include "cuda/device/launch.cuh"
#include "cuda/device/maps/cuda_mapper.hpp"
#include "cuda/tuned/maps/sifting.cuh"

namespace pixelrace {
namespace {

/// Below this, listing the groups takes longer than drawing every point.
constexpr uint32_t kLeastSifted = 1 << 20;
constexpr size_t kMostPlans = 1 << 19;
/// For each pixel. After this many, few enough points win for an early read to pay.
constexpr size_t kPointsBeforeReading = 6;
/// For each multiprocessor. With fewer, some are left to finish alone; with more, a close view starts blocks
/// for nothing.
constexpr size_t kSiftingBlocks = 128;

void launch_loose(const MapperGpu& gpu, cudaStream_t stream, const PointList& points, const MapCameras& views,
                  Cell* cells, uint32_t* checksums) {
  const uint32_t first_to_read = lesser<size_t>(kPointsBeforeReading * views.rect.area(), points.count);
  with_kinds(points, views, [&](auto zero, auto distorts) {
    launch(gpu.overlaps_launches, stream, draw_loose<decltype(zero), decltype(distorts)::value>,
           blocks_for(points.count, kLooseThreads) * views.count, kLooseThreads, points, views, first_to_read,
           cells, checksums);
  });
}

bool launch_whole_map(const MapperGpu& gpu, MapPoints points, MapCameras views, Cell* cells, float* depths) {
  void* arguments[]{&points.list, &views, &cells, &depths, &points.checksums};
  cudaKernelNodeParams kernel{nullptr, dim3(gpu.multiprocessors), kWholeMapThreads, 0, arguments};
  with_kinds(points.list, views, [&](auto zero, auto distorts) {
    kernel.func = reinterpret_cast<void*>(draw_whole_map<decltype(zero), decltype(distorts)::value>);
  });
  return gpu.whole_map->run(kernel);
}

void launch_sifted(const MapperGpu& gpu, cudaStream_t stream, const MapPoints& points,
                   const MapCameras& views, Cell* cells, SiftingPlan* plans, uint32_t* count) {
  launch(gpu.overlaps_launches, stream, plan_sifting, dim3(blocks_for(points.groups(), 128), views.count),
         128, points, views, plans, count);
  const size_t blocks = lesser<size_t>(points.groups() * views.count, gpu.multiprocessors * kSiftingBlocks);
  with_kinds(points.list, views, [&](auto zero, auto distorts) {
    launch(gpu.overlaps_launches, stream, draw_sifted<decltype(zero), decltype(distorts)::value>, blocks,
           kSiftingThreads, points, views, plans, count, cells);
  });
}

}  // namespace

bool kernels_can_overlap() { return can_overlap(clear_cells); }

void CudaMapper::draw(const MapPoints& points, const MapCameras& views, Cell* cells, float* depths) {
  const size_t area = views.rect.area();
  const bool is_small = views.count == 1 && points.list.count <= gpu_.multiprocessors * kWholeMapThreads &&
                        area * sizeof(Cell) <= gpu_.cache_bytes / 4U;
  if (is_small && depths != nullptr && stream_ == nullptr &&
      launch_whole_map(gpu_, points, views, cells, depths))
    return;
  const bool sifts = points.sketches != nullptr && points.list.count >= kLeastSifted;
  // As many cameras at once as keep their cells in the L2 cache, from the clear to the resolve.
  size_t at_once = gpu_.cache_bytes / 2 / (area * sizeof(Cell));
  at_once = clamped<size_t>(lesser(at_once, kMostPlans / (points.groups() + 1)), 1, 4096);
  const size_t most_plans = points.groups() * lesser<size_t>(at_once, views.count);
  const MapperMemory plans = sifts ? scratch((most_plans + 1) * sizeof(SiftingPlan)) : nullptr;
  auto* plan_count = sifts ? reinterpret_cast<uint32_t*>(as<SiftingPlan>(plans) + most_plans) : nullptr;
  for (uint32_t first = 0; first < views.count; first += at_once) {
    const MapCameras some = views.part(first, lesser<size_t>(at_once, views.count - first));
    Cell* own = cells + first * area;
    const size_t count = some.count * area;
    launch(gpu_.overlaps_launches, stream_, clear_cells, blocks_for(count, kLooseThreads * kCellsEach),
           kLooseThreads, own, count, plan_count);
    if (sifts) {
      launch_sifted(gpu_, stream_, points, some, own, as<SiftingPlan>(plans), plan_count);
    } else if (points.list.count > 0) {
      launch_loose(gpu_, stream_, points.list, some, own, first == 0 ? points.checksums : nullptr);
    }
    if (depths != nullptr) resolve(own, depths + first * area, count);
  }
}

void CudaMapper::resolve(Cell* cells, float* depths, size_t count) {
  launch(gpu_.overlaps_launches, stream_, resolve_cells, blocks_for(count, kLooseThreads * kCellsEach),
         kLooseThreads, cells, depths, count);
}

}  // namespace pixelrace
