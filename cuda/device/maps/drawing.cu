#include <cstdlib>

#include "cuda/device/maps/cuda_mapper.hpp"
#include "cuda/tuned/maps/sifting.cuh"

namespace pixelrace {
namespace {

int knob(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : fallback;
}

/// Below this, listing the groups takes longer than drawing every point.
constexpr uint32_t kLeastSifted = 1 << 20;
constexpr size_t kMostPlans = 1 << 19;

unsigned blocks_for_cells(size_t count) { return blocks_for(count, kLooseThreads * kCellsEach); }

}  // namespace

void CudaMapper::draw(const MapPoints& points, const MapCameras& views, size_t area, Cell* cells,
                      float* depths) {
  const bool sifts = points.sketches != nullptr && points.list.count >= kLeastSifted;
  // As many cameras at once as keep their cells in the L2 cache, from the clear to the resolve.
  size_t at_once = gpu_.cache_bytes * size_t(knob("K_CACHE", 50)) / 100 / (area * sizeof(Cell));
  at_once = clamped<size_t>(lesser(at_once, kMostPlans / (points.groups() + 1)), 1, 4096);
  for (uint32_t first = 0; first < views.count; first += at_once) {
    const MapCameras some = views.part(first, lesser<size_t>(at_once, views.count - first));
    Cell* own = cells + first * area;
    clear_cells<<<blocks_for_cells(some.count * area), kLooseThreads, 0, stream_>>>(own, some.count * area);
    if (sifts) {
      draw_sorted(points, some, area, own);
    } else if (points.list.count > 0) {
      draw_loose(points.list, some, area, own);
    }
    if (depths != nullptr) resolve(own, depths + first * area, some.count * area);
  }
  check(cudaGetLastError(), "launching a kernel");
}

void CudaMapper::resolve(Cell* cells, float* depths, size_t count) {
  resolve_cells<<<blocks_for_cells(count), kLooseThreads, 0, stream_>>>(cells, depths, count);
  check(cudaGetLastError(), "launching a kernel");
}

void CudaMapper::draw_loose(const PointList& points, const MapCameras& views, size_t area, Cell* cells) {
  // With few points a pixel, most win for a while, and a read would only add to their atomics.
  const bool reads_first = points.count > knob("K_READ", 2) * area;
  with_kinds(points, views, [&](auto zero, auto distorts) {
    const auto launch = [&]<int kEach>() {
      const unsigned blocks = blocks_for(points.count, kLooseThreads * kEach) * views.count;
      pixelrace::draw_loose<decltype(zero), decltype(distorts)::value, kEach>
          <<<blocks, kLooseThreads, 0, stream_>>>(points, views, area, reads_first, cells);
    };
    const int each = knob("K_EACH", 2);
    if (each == 1) launch.template operator()<1>();
    if (each == 2) launch.template operator()<2>();
    if (each == 4) launch.template operator()<4>();
  });
}

void CudaMapper::draw_sorted(const MapPoints& points, const MapCameras& views, size_t area, Cell* cells) {
  const size_t most = size_t{points.groups()} * views.count;
  const Allocation memory = scratch((most + 1) * sizeof(SiftingPlan));
  SiftingPlan* plans = as<SiftingPlan>(memory);
  auto* count = reinterpret_cast<uint32_t*>(plans + most);
  fill(count, 0, sizeof *count);
  plan_sifting<<<dim3(blocks_for(points.groups(), 128), views.count), 128, 0, stream_>>>(points, views, plans,
                                                                                         count);
  with_kinds(points.list, views, [&](auto zero, auto distorts) {
    draw_sifted<decltype(zero), decltype(distorts)::value>
        <<<lesser<size_t>(most, gpu_.multiprocessors * knob("K_GRID", 8)), kSiftingThreads, 0, stream_>>>(
            points, views, plans, count, area, cells);
  });
}

}  // namespace pixelrace
