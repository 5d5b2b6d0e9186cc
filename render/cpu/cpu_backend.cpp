#include "render/cpu/cpu_backend.hpp"

#include <fmt/format.h>
#include <tbb/info.h>

#include <utility>
#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "render/core/big_array.hpp"
#include "render/cpu/cluster_bands.hpp"
#include "render/cpu/emulator_drawer.hpp"

namespace pixelrace {
namespace {

/// Calls `work(begin, end)` on all cores, in pieces that are over soon enough to be cancelled between.
template <class Work>
void for_each_piece(size_t units, size_t cost, Progress& progress, const Work& work) {
  constexpr size_t kCostOfAPiece = 1 << 14;
  const size_t piece = std::max<size_t>(kCostOfAPiece / cost, 1);
  progress.begin_part(units);
  parallel_each(blocks_for(units, piece), 1, [&](size_t index) {
    vectorised([&] { work(index * piece, std::min(units, (index + 1) * piece)); });
    progress.advance_part(piece);
  });
}

/// Each piece works on its own copy of `body`, which the compiler then knows that no store can change.
template <class Body>
void for_each_pixel(const PixelRect rect, const Body& body, Progress& progress) {
  if (rect.empty()) return;
  for_each_piece(rect.height(), rect.width() * cost_of(body), progress, [&](size_t begin, size_t end) {
    const Body local = body;
    const int left = rect.left, right = rect.right;
    for (int y = rect.top + static_cast<int>(begin); y < rect.top + static_cast<int>(end); ++y) {
      for (int x = left; x < right; ++x) local(x, y);
    }
  });
}

template <class Pass>
void for_each_index(const Pass& pass, Progress& progress) {
  for_each_piece(pass.count, cost_of(pass), progress, [&](size_t begin, size_t end) {
    const Pass local = pass;
    for (size_t i = begin; i < end; ++i) local(i);
  });
}

class CpuBackend final : public Backend {
 public:
  CpuBackend()
      : Backend({.name = "cpu",
                 .device = fmt::format("CPU, {} threads", tbb::info::default_concurrency()),
                 .memory = Abilities::kHostMemory,
                 .simulates_races = true,
                 .frames_are_cheap = false,
                 .live_points = 4'000'000}) {}

  void require_memory(size_t /*bytes*/, const std::string& /*purpose*/) override {}
  size_t free_memory() override { return SIZE_MAX; }
  void* allocate(size_t bytes) override { return allocate_big(bytes); }
  void release(void* memory, size_t bytes) noexcept override { free_big(memory, bytes); }
  void fill(void* memory, uint8_t value, size_t bytes) override {
    parallel_ranges(bytes, 1 << 20, [&](size_t begin, size_t end) {
      memset(static_cast<char*>(memory) + begin, value, end - begin);
    });
  }
  void upload(void* to, const void* from, size_t bytes) override { memcpy(to, from, bytes); }
  void download(void* to, const void* from, size_t bytes) override { memcpy(to, from, bytes); }

  void paint(const PixelKernel& kernel, int width, int height, Rgba* pixels) override {
    launch_pixel_kernel(kernel, [&](const auto& body) {
      for_each_pixel(
          {0, 0, width, height},
          [=](int x, int y) { pixels[static_cast<size_t>(y) * width + x] = body(x, y); }, progress());
    });
  }
  void run(const PixelPass& pass) override {
    std::visit([this](const auto& body) { for_each_pixel(body.rect, body, progress()); }, pass);
  }
  void run(const IndexPass& pass) override {
    std::visit([this](const auto& body) { for_each_index(body, progress()); }, pass);
  }

  std::string draw_fragments(const DrawFragments& draw) override { return emulator_.draw(*this, draw); }

  void draw_clusters(const TileBatch& batch, Cell* cells, bool clears) override {
    bands_.draw(batch, cells, clears, progress());
  }
  void sum_front_points(const TileBatch& batch, const Cell* centres, ColourSum* sums) override {
    for (const PaintedTile& tile : batch.tiles) {
      const size_t leaves = size_t{tile.clusters.group_count} * kGroupLeaves;
      for_each_index(SumFrontPoints{leaves, tile, batch.sites[tile.clusters.site], centres, sums},
                     progress());
    }
  }

  void draw_baseline(const Point* points, size_t count, const Projection& projection, Cell* cells) override {
    // Compiled for the same instructions as the tuned code, or each fma would be a library call.
    vectorised([&] {
      const Projection local = projection;
      for (const Point& point : std::span(points, count)) {
        const Projected q = local({point.x, point.y, point.z});
        if (!local.sees(q)) continue;
        const Cell cell = make_cell(bits_of(q.depth), point.colour);
        if (cell < cells[local.index(q)]) cells[local.index(q)] = cell;
      }
    });
  }

  void start_timing() override {
    marks_ = 0;
    last_mark_ = Clock::now();
  }
  void mark(const char* name) override {
    if (marks_ == kMaxMarks) return;
    const Clock::time_point now = Clock::now();
    times_[marks_++] = {
        name, std::chrono::duration<double, std::milli>(now - std::exchange(last_mark_, now)).count()};
  }
  std::span<const PassTime> finish() override { return {times_.data(), marks_}; }

 private:
  EmulatorDrawer emulator_;
  ClusterBands bands_;
  Clock::time_point last_mark_;
  std::array<PassTime, kMaxMarks> times_{};
  size_t marks_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace pixelrace
