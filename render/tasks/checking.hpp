#pragma once

#include "cuda/emulator/report/report.hpp"

namespace pixelrace::emu {

/// Checks a task's inputs one after another, and keeps count of what was tried.
class Trials {
 public:
  /// Nothing if every schedule was right. `threads` of its threads have work to do.
  std::optional<Report> run(const Problem& problem, uint64_t threads, const SearchBudget& budget,
                            Progress& progress);
  /// The report once all have passed. `what` is what the task judges, such as "pixel".
  Report passed(std::string_view what) const;

 private:
  struct Tally {
    uint64_t schedules = 0, inputs = 0, threads = 0;

    std::string text() const;
  };

  Report whole_;
  Tally covered_, sampled_;
  std::vector<std::string> notes_;
};

}  // namespace pixelrace::emu
