#pragma once

#include "render/lab/five_threads.hpp"
#include "render/lab/inspection.hpp"
#include "render/lab/method_table.hpp"

namespace pixelrace {

/// What the race lab's panels show, gathered from the renderer.
struct LabResults {
  static constexpr size_t kPlotFrames = 240;

  /// A panel asks for a new table or new contests by emptying these.
  std::optional<MethodTable> table;
  std::optional<ContestResults> contests;
  bool table_is_stale = false;
  std::optional<Inspection> inspection;
  /// Asks for one more run of a frozen race.
  bool run_again = false;
  /// Wrong pixels in each of the last frames, oldest first.
  std::vector<float> wrong_counts;

  void record(const Frame& frame) {
    if (!frame.checked) return;
    wrong_counts.reserve(kPlotFrames);
    if (wrong_counts.size() == kPlotFrames) wrong_counts.erase(wrong_counts.begin());
    wrong_counts.push_back(static_cast<float>(frame.tally.wrong()));
  }
};

}  // namespace pixelrace
