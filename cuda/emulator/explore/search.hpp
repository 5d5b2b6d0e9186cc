// Looks for a schedule that breaks a problem: through all of them if there are few, and else at random.
#pragma once

#include "cuda/emulator/device/finding.hpp"

namespace pixelrace::emu {

/// In Execution's units of work, and never in seconds, so that a verdict is the same on any machine.
struct SearchBudget {
  uint64_t for_all_schedules = 20'000'000;
  uint64_t for_random_ones = 20'000'000;
  uint64_t most_random_ones = 200;
};

struct SearchResult {
  std::optional<Failure> failure;
  /// The run that failed, and the threads whose timing could matter in it.
  Moves moves;
  std::vector<uint32_t> conflicting_threads;
  /// It ended by using up its budget, so it is too long to replay.
  bool exceeded_budget = false;

  std::vector<Race> races;
  uint64_t schedules = 0;
  /// Every other schedule is equivalent to one that was tried.
  bool is_exhaustive = false;
  /// No two threads conflict at all.
  bool is_deterministic = true;
  /// These are of the first run.
  std::string printed;
  int reads_unwritten_at = 0;
  std::optional<Absence> absence;
};

SearchResult search(const Problem& problem, const SearchBudget& budget, Progress& progress);

/// Adds those whose lines are new.
void merge_races(std::vector<Race>& into, const std::vector<Race>& more);

}  // namespace pixelrace::emu
