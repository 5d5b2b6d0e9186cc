// What the CUDA and the CPU back end both offer. Work is queued in order; `download` and `finish` wait for
// it.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <variant>

#include "cuda/kernels/clusters/blend.hpp"
#include "cuda/kernels/depth/list.hpp"
#include "cuda/kernels/faults.hpp"
#include "cuda/kernels/pixel/list.hpp"
#include "cuda/kernels/resolve.hpp"

namespace pixelrace {

/// Called with (x, y) for each pixel of its `rect`.
using PixelPass = std::variant<PackCells, SpreadCentres, Resolve, Shade, TallyPixels, TrackFlicker,
                               PaintFaults, PaintCounts, AverageFrontPoints>;
/// Called with each index below its `count`.
using IndexPass = std::variant<SurveyPoints, SumFrontPoints>;

struct PassTime {
  const char* name;
  double ms;
};

/// A few threads race for one pixel, many times over, each time on a pixel of its own.
struct Contest {
  static constexpr int kThreads = 5;
  /// kThreads depths for each round, in the back end's memory.
  const uint32_t* depths;
  uint32_t rounds;
  /// Each thread in a block of its own, rather than all in one warp.
  bool across_blocks;
  bool atomic;
  uint64_t seed;
  /// One pixel for each round.
  Target target;
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// The CPU back end works in host memory, and only simulates races.
  virtual bool is_cpu() const = 0;
  const char* name() const { return is_cpu() ? "cpu" : "cuda"; }
  virtual const std::string& device_name() const = 0;

  /// Throws DeviceMemoryError, with the figures, unless `bytes` more would fit.
  virtual void require_memory(size_t bytes, const std::string& purpose) = 0;
  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory, size_t bytes) noexcept = 0;
  virtual void fill(void* memory, uint8_t value, size_t bytes) = 0;
  virtual void upload(void* to, const void* from, size_t bytes) = 0;
  virtual void download(void* to, const void* from, size_t bytes) = 0;

  virtual void paint(const PixelKernel& kernel, int width, int height, Rgba* pixels) = 0;
  virtual void run(const PixelPass& pass) = 0;
  virtual void run(const IndexPass& pass) = 0;
  /// Any test but DepthTest::kAtomic, which is draw_clusters.
  virtual void draw_points(DepthTest test, const DrawPoints& draw) = 0;
  /// Clears `cells`, which cover the projection's rect, and leaves each pixel's nearest point in them.
  virtual void draw_clusters(const ClusterArrays& clusters, const Projection& projection, Cell* cells) = 0;
  /// What the benchmark measures draw_clusters against. Point size 1 only; `cells` must be clear.
  virtual void draw_baseline(const Point* points, size_t count, const Projection& projection,
                             Cell* cells) = 0;
  virtual void run_contest(const Contest& contest) = 0;

  virtual void start_timing() = 0;
  /// Names the work since the last mark. `name` must be a literal.
  virtual void mark(const char* name) = 0;
  /// Waits for the work, and returns the marks since start_timing().
  virtual std::span<const PassTime> finish() = 0;

  static constexpr size_t kMaxMarks = 16;
};

inline double total_ms(std::span<const PassTime> passes) {
  double total = 0;
  for (const PassTime& pass : passes) total += pass.ms;
  return total;
}

}  // namespace pixelrace
