#pragma once

#include "app/kernel/text_buffer.hpp"
#include "cuda/emulator/report/trace.hpp"
#include "render/lab/measurements.hpp"

namespace pixelrace {

struct Steps {
  TextBuffer code;
  emu::Trace trace;
  /// If the kernel cannot be stepped through, this says why.
  std::string problem;
};

/// Why a kernel could not draw.
struct KernelFailure {
  Scene scene;
  emu::KernelError error;

  bool is_of(const Scene& other) const {
    const KernelRequest &a = scene.kernel, &b = other.kernel;
    if (!other.draws_own_kernel() ||
        std::tie(a.text, a.task, a.is_trusted) != std::tie(b.text, b.task, b.is_trusted))
      return false;
    // Another input may not hang or fault.
    return !a.task->has_picture() || error.verdict == emu::Verdict::kError ||
           std::tie(a.values, a.block, scene.size, scene.pixel_settings) ==
               std::tie(b.values, b.block, other.size, other.pixel_settings);
  }
};

/// What the race lab's panels show. A panel asks for an experiment again by emptying its result.
struct LabResults : LabMeasurements {
  static constexpr size_t kPlotFrames = 240;

  /// The points have moved since the table was made.
  bool table_is_stale = false;
  /// A panel sets this to ask for one more run of a frozen race.
  bool run_again = false;
  /// These count the wrong pixels in each of the last frames, oldest first.
  std::vector<float> wrong_counts;

  std::optional<Steps> steps;
  /// Emptying this asks for another try of the scene's own kernel.
  std::optional<KernelFailure> kernel_failure;

  /// The result of an experiment that was not run again stays.
  void take(LabMeasurements found) {
    if (!found.table) found.table = std::move(table);
    if (!found.target) found.target = std::move(target);
    if (!found.five_threads) found.five_threads = std::move(five_threads);
    static_cast<LabMeasurements&>(*this) = std::move(found);
  }

  void record(const Frame& frame) {
    if (!frame.checked) return;
    wrong_counts.reserve(kPlotFrames);
    if (wrong_counts.size() == kPlotFrames) wrong_counts.erase(wrong_counts.begin());
    wrong_counts.push_back(static_cast<float>(frame.tally.wrong()));
  }
};

}  // namespace pixelrace
