#pragma once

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
};

using RowSink = std::function<void(const BenchmarkRow&)>;

/// The line and the ripple against a memset of the same buffer.
void benchmark_pixel_kernels(Renderer& renderer, const RowSink& sink);

/// A cloud's three views against the baseline, each over `frames` frames of an orbit. `side` is that of a
/// built-in landscape; with 0 the views are fitted to the cloud.
void benchmark_cloud(Renderer& renderer, const ModelPtr& model, const std::string& name, double side,
                     Size size, int frames, const RowSink& sink);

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
