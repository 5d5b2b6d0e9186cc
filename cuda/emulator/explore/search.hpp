// Looks for a schedule that breaks a problem: through all of them if there are few, and else at random.
#pragma once

#include "cuda/emulator/explore/failure.hpp"

namespace pixelrace::ptx {

/// In Execution's units of work, and never in seconds, so that a verdict is the same on any machine.
struct Effort {
  uint64_t for_all_schedules = 20'000'000;
  uint64_t for_random_ones = 20'000'000;
  uint64_t most_random_ones = 200;
};

struct Findings {
  std::optional<Failure> failure;
  /// The run that failed, and the threads whose timing could matter in it.
  Moves moves;
  std::vector<uint32_t> contenders;
  /// It ended by using up its budget, so it is too long to replay.
  bool ran_away = false;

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

Findings search(const Problem& problem, const Effort& effort, Progress& progress);

/// Adds those whose lines are new.
void merge_races(std::vector<Race>& into, const std::vector<Race>& more);

}  // namespace pixelrace::ptx
