// Looks for a schedule that breaks a problem. It is stateless model checking: a depth-first search of all
// schedules if there are few, and otherwise a seeded random sample.
#pragma once

#include "cuda/emulator/explore/problem_executor.hpp"

namespace pixelrace::emu {

/// A budget is in ThreadExecutor's units of work, and never in seconds, so that a verdict is the same on any
/// machine.
struct SearchBudget {
  uint64_t for_all_schedules = 20'000'000;
  uint64_t for_random_ones = 20'000'000;
  uint64_t most_random_ones = 200;
};

struct SearchResult {
  std::optional<Finding> failure;
  /// These are the moves of the run that failed, and the threads whose timing could matter in it.
  Moves moves;
  std::vector<uint32_t> conflicting_threads;
  /// That run used up its budget, so it is too long to replay.
  bool exceeded_budget = false;
  /// A problem that is too large to search has run once, and no schedule of it can be shown.
  bool has_moves = true;
  /// The checks found these in any of the runs.
  std::vector<Finding> findings;
  uint64_t schedules = 0;
  /// Every other schedule is equivalent to one that was tried.
  bool is_exhaustive = false;
  /// No two threads conflict at all.
  bool is_deterministic = true;
  /// These are ThreadExecutor's, after all runs.
  bool has_stored = false;
  std::vector<std::vector<uint8_t>> reached;
  /// The first run printed this.
  std::string printed;
};

SearchResult search(const Problem& problem, const SearchBudget& budget, Progress& progress);

}  // namespace pixelrace::emu
