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

class MapLauncher {
 public:
  MapLauncher(const MapperGpu& gpu, cudaStream_t stream) : gpu_(gpu), stream_(stream) {}

  void clear(Cell* cells, size_t count, uint32_t* counter) const {
    launch(clear_cells, blocks_for(count, kLooseThreads * kCellsEach), kLooseThreads, cells, count, counter);
  }

  void resolve(Cell* cells, float* depths, size_t count) const {
    launch(resolve_cells, blocks_for(count, kLooseThreads * kCellsEach), kLooseThreads, cells, depths, count);
  }

  void draw(const PointList& points, const MapCameras& views, Cell* cells, uint32_t* checksums) const {
    const uint32_t first_to_read = lesser<size_t>(kPointsBeforeReading * views.rect.area(), points.count);
    with_kinds(points, views, [&](auto zero, auto distorts) {
      launch(draw_loose<decltype(zero), decltype(distorts)::value>,
             blocks_for(points.count, kLooseThreads) * views.count, kLooseThreads, points, views,
             first_to_read, cells, checksums);
    });
  }

  void sift(const MapPoints& points, const MapCameras& views, Cell* cells, SiftingPlan* plans,
            uint32_t* count) const {
    launch(plan_sifting, dim3(blocks_for(points.groups(), 128), views.count), 128, points, views, plans,
           count);
    with_kinds(points.list, views, [&](auto zero, auto distorts) {
      const size_t blocks =
          lesser<size_t>(points.groups() * views.count, gpu_.multiprocessors * kSiftingBlocks);
      launch(draw_sifted<decltype(zero), decltype(distorts)::value>, blocks, kSiftingThreads, points, views,
             plans, count, cells);
    });
  }

 private:
  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, dim3 blocks, unsigned threads, const Arguments&... arguments) const {
    cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization};
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{blocks, threads, 0, stream_, &overlap, gpu_.overlaps_launches ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
  }

  const MapperGpu& gpu_;
  cudaStream_t stream_;
};

}  // namespace

bool kernels_can_overlap() {
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, clear_cells), "loading the kernels");
  return compiled.ptxVersion >= 90;
}

void CudaMapper::draw(const MapPoints& points, const MapCameras& views, Cell* cells, float* depths) {
  const MapLauncher launcher(gpu_, stream_);
  const size_t area = views.rect.area();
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
    launcher.clear(own, some.count * area, plan_count);
    if (sifts) {
      launcher.sift(points, some, own, as<SiftingPlan>(plans), plan_count);
    } else if (points.list.count > 0) {
      launcher.draw(points.list, some, own, first == 0 ? points.checksums : nullptr);
    }
    if (depths != nullptr) launcher.resolve(own, depths + first * area, some.count * area);
  }
}

void CudaMapper::resolve(Cell* cells, float* depths, size_t count) {
  MapLauncher(gpu_, stream_).resolve(cells, depths, count);
}

}  // namespace pixelrace
