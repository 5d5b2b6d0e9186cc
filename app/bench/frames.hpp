#pragma once

#include <chrono>
#include <functional>

#include "render/frame/renderer.hpp"

namespace pixelrace {

struct BenchmarkRow {
  std::string scene, view;
  Size size;
  uint64_t points = 0;
  double ms = 0, baseline_ms = 0;
  bool exact = false;
  /// Clouds only: the first frame after the camera jumps here, and the memory that the cloud takes.
  double jump_ms = 0, bytes_per_point = 0;
  uint32_t covered_pixels = 0;
  /// Clouds only: what eye-dome lighting adds to a frame.
  double eye_dome_ms = 0;
  /// Clouds only: a frame of high quality, with the default point size and eye-dome lighting.
  double high_quality_ms = 0;
};

class Stopwatch {
 public:
  double ms() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

using RowSink = std::function<void(const BenchmarkRow&)>;

/// The line and the ripple against a memset of the same buffer.
void benchmark_pixel_kernels(Renderer& renderer, const RowSink& sink);

/// A cloud's three views against the baseline, each over `frames` frames of an orbit. `side` is that of a
/// built-in landscape; with 0 the views are fitted to the cloud.
void benchmark_cloud(Renderer& renderer, const ModelPtr& model, const std::string& name, double side,
                     Size size, int frames, const RowSink& sink);

/// Wall times of a cloud that does not fit.
struct StreamingTiming {
  std::string view;
  /// The median and the slowest frame of an orbit, and the whole picture after it.
  double moving_ms, slowest_ms, whole_ms;
  /// That picture is the one that is drawn with all the memory.
  bool exact;
};

/// The same views, while all but `free_bytes` of the back end's memory is taken.
std::vector<StreamingTiming> benchmark_streaming(Renderer& renderer, const ModelPtr& model, double side,
                                                 Size size, size_t free_bytes);

/// What the model takes of a back end's memory in its own colours.
size_t drawn_bytes_of(const Model& model);

struct MachineTiming {
  uint64_t points, thread_instructions;
  /// From fragments to cells, on all cores.
  double ms;
  int threads;
};

/// The naive depth test on the PTX machine, for the default cloud and view.
MachineTiming benchmark_machine();

/// Gigabytes a second of a large memset.
double measure_bandwidth(Backend& backend);

}  // namespace pixelrace
