#include "render/maps/cpu_mapper.hpp"

#include <pthread.h>
#include <tbb/task_arena.h>

#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "cuda/kernels/maps/reach.hpp"
#include "render/cloud/spatial_order.hpp"
#include "render/maps/cpu_drawing.hpp"

namespace pixelrace {
namespace {

/// A forked process has none of its parent's threads, and perhaps a lock that one of them held. It is also
/// one of a data loader's several workers, as a rule, so it keeps to one core.
bool was_forked = false;
[[maybe_unused]] const int fork_watch = pthread_atfork(nullptr, nullptr, [] { was_forked = true; });

size_t usable_cores() { return was_forked ? 1 : tbb::this_task_arena::max_concurrency(); }

template <class Work>
void share_out(size_t count, size_t grain, bool among_cores, const Work& work) {
  among_cores&& count > grain ? parallel_ranges(count, grain, work) : work(size_t{0}, count);
}

void resolve_cells(Cell* cells, float* depths, size_t count, bool among_cores) {
  share_out(count, 1 << 16, among_cores, [&](size_t begin, size_t end) {
    vectorised([=] {
      for (size_t i = begin; i < end; ++i) depths[i] = depth_in(cells[i]), cells[i] = index_in(cells[i]);
    });
  });
}

void draw_image(const MapPoints& points, const MapCameras& view, size_t area, Cell* cells, bool among_cores) {
  share_out(area, 1 << 16, among_cores,
            [&](size_t begin, size_t end) { std::fill(cells + begin, cells + end, kEmptyCell); });
  constexpr size_t kGrain = 16;
  const bool shared = among_cores && points.groups() > kGrain;
  const Projection& projection = view[0].projection;
  share_out(points.groups(), kGrain, shared, [&](size_t begin, size_t end) {
    const auto draw = [&](size_t first, size_t last) {
      draw_rows(points.list, first * kGroupPoints, lesser<size_t>(last * kGroupPoints, points.list.count),
                view, shared, cells);
    };
    if (points.bounds == nullptr) return draw(begin, end);
    for (size_t group = begin; group < end; ++group) {
      if (!Reach(projection, points.bounds[group]).misses(projection.rect, view.distort))
        draw(group, group + 1);
    }
  });
}

class CpuMapper final : public Mapper {
 public:
  int device() const override { return kHostDevice; }
  Allocation scratch(size_t bytes) override { return lasting(bytes); }
  Allocation lasting(size_t bytes) override {
    return {allocate_big(bytes), [bytes](void* memory) { free_big(memory, bytes); }};
  }
  void fill(void* memory, uint8_t value, size_t bytes) override {
    std::fill_n(static_cast<uint8_t*>(memory), bytes, value);
  }
  void upload(void* to, const void* from, size_t bytes) override { download(to, from, bytes); }
  void download(void* to, const void* from, size_t bytes) override {
    std::copy_n(static_cast<const uint8_t*>(from), bytes, static_cast<uint8_t*>(to));
  }
  void finish() override {}

  void run(const MapPass& any_pass) override {
    const auto run_one = [&](const auto& pass) {
      share_out(pass.count, 256, cores_ > 1, [&](size_t begin, size_t end) {
        vectorised([&] {
          const auto own = pass;
          for (size_t i = begin; i < end; ++i) own(i);
        });
      });
    };
    std::visit(run_one, any_pass);
  }

  Allocation spatial_order(const Point* points, uint32_t count) override {
    const auto order =
        std::make_shared<BigArray<uint32_t>>(pixelrace::spatial_order({points, count}, glm::dvec3(1)));
    return {order, order->data()};
  }

  void draw(const MapPoints& points, const MapCameras& views, size_t area, Cell* cells,
            float* depths) override {
    // A core with an image to itself needs no atomics.
    const bool image_each = views.count >= 2 * cores_ || views.count == cores_;
    const bool shares_images = cores_ > 1 && !image_each;
    share_out(views.count, 1, cores_ > 1 && image_each, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        draw_image(points, views.part(i, 1), area, cells + i * area, shares_images);
        if (depths != nullptr) resolve_cells(cells + i * area, depths + i * area, area, shares_images);
      }
    });
  }

  void resolve(Cell* cells, float* depths, size_t count) override {
    resolve_cells(cells, depths, count, cores_ > 1);
  }

 private:
  size_t cores_ = usable_cores();
};

}  // namespace

std::unique_ptr<Mapper> make_cpu_mapper() { return std::make_unique<CpuMapper>(); }

}  // namespace pixelrace
