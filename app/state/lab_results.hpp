#pragma once

#include "app/kernel/text_buffer.hpp"
#include "cuda/emulator/report/trace.hpp"
#include "render/lab/five_threads.hpp"
#include "render/lab/inspection.hpp"
#include "render/lab/method_table.hpp"

namespace pixelrace {

struct Steps {
  TextBuffer code;
  emu::Trace trace;
  /// Why there is no story.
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

/// What the race lab's panels show, gathered from the renderer.
struct LabResults {
  static constexpr size_t kPlotFrames = 240;

  /// A panel asks for a new table or new contests by emptying these.
  std::optional<MethodTable> table;
  std::optional<FiveThreadResults> five_threads;
  bool table_is_stale = false;
  std::optional<Inspection> inspection;
  /// Asks for one more run of a frozen race.
  bool run_again = false;
  /// Wrong pixels in each of the last frames, oldest first.
  std::vector<float> wrong_counts;

  std::optional<Steps> steps;
  /// The stepper's moves before any were taken back.
  emu::Moves planned_moves;
  /// These are of the scene's own kernel. Emptying the failure asks for another try.
  std::optional<KernelFailure> kernel_failure;
  std::vector<emu::Remark> kernel_warnings;
  std::string printed;

  void record(const Frame& frame) {
    if (!frame.checked) return;
    wrong_counts.reserve(kPlotFrames);
    if (wrong_counts.size() == kPlotFrames) wrong_counts.erase(wrong_counts.begin());
    wrong_counts.push_back(static_cast<float>(frame.tally.wrong()));
  }
};

}  // namespace pixelrace
