#pragma once

#include <functional>

#include "render/core/image.hpp"
#include "render/frame/renderer.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

struct BenchmarkRow {
  std::string scene, view;
  Size size;
  uint64_t points = 0;
  double ms = 0, baseline_ms = 0;
  bool exact = false;
  /// The rest is for clouds only. These are the first frame after a camera jump, and the cloud's memory.
  double jump_ms = 0, bytes_per_point = 0;
  uint32_t covered_pixels = 0;
  /// Eye-dome lighting adds this much to a frame.
  double eye_dome_ms = 0;
  /// A frame of high quality takes this long, with the default point size and eye-dome lighting.
  double high_quality_ms = 0;
};

using RowSink = std::function<void(const BenchmarkRow&)>;

/// Times the line and the ripple against a memset of the same buffer.
void benchmark_pixel_kernels(Renderer& renderer, const RowSink& sink);

/// Times a cloud's three views against the baseline, each over `frames` frames of an orbit. `side` is that of
/// a built-in landscape; with 0 the views are fitted to the cloud.
void benchmark_cloud(Renderer& renderer, const ModelPtr& model, const std::string& name, double side,
                     Size size, int frames, const RowSink& sink);

/// These are wall times for a cloud that does not fit the back end's memory.
struct StreamingTiming {
  std::string view;
  /// These are the median and the slowest frame of an orbit, and the whole picture after it.
  double moving_ms, slowest_ms, whole_ms;
  /// That picture is the one that is drawn with all the memory.
  bool exact;
};

/// Times the same views while all but `free_bytes` of the back end's memory is taken.
std::vector<StreamingTiming> benchmark_streaming(Renderer& renderer, const ModelPtr& model, double side,
                                                 Size size, size_t free_bytes);

/// Returns how much of a back end's memory the model takes in its own colours.
size_t drawn_bytes_of(const Model& model);

struct EmulatorTiming {
  uint64_t points, thread_instructions;
  /// The time runs from fragments to cells, on all cores.
  double ms;
  int threads;
};

/// Times the naive depth test on the emulator, for the default cloud and view.
EmulatorTiming benchmark_emulator();

/// Returns the gigabytes a second of a large memset.
double measure_bandwidth(Backend& backend);

/// Returns whether the image is what the manual's formula gives for the exact line, or for the grey ripple to
/// within one level. It works in double precision, and shares nothing with the kernels. Any other scene
/// passes.
bool follows_its_formula(const Scene& scene, const Image& image);

}  // namespace pixelrace
