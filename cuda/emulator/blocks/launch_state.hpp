// What the blocks of one launch have in common. While they run, nothing changes it.
#pragma once

#include <atomic>
#include <set>

#include "cuda/base/progress.hpp"
#include "cuda/emulator/checks/access_table.hpp"
#include "cuda/emulator/checks/access_trace.hpp"
#include "cuda/emulator/device/finding.hpp"
#include "cuda/emulator/warps/simt.hpp"

namespace pixelrace::emu {

/// What a ThreadExecutor has found in earlier blocks. A block that only has the same again needs no
/// explaining.
struct KnownFaults {
  std::vector<Race> races;
  /// No further race would be reported.
  bool has_all_races = false;
  bool has_a_cached_write = false, has_a_barrier_mismatch = false;
  /// These instructions have used an unwritten value.
  std::set<const Instruction*> uses;
  /// These instructions have stored these unwritten bits in global memory, with this origin.
  std::map<std::pair<const Instruction*, Word>, uint32_t> origins;

  /// Without `other`, a race with any line will do. A report that the values agree covers only a store that
  /// changes nothing.
  bool has_race(Space space, int line, std::optional<int> other, bool keeps_value) const {
    return has_all_races || std::ranges::any_of(races, [&](const Race& race) {
             const bool matches =
                 (race.second.line == line && other.value_or(race.first.line) == race.first.line) ||
                 (race.first.line == line && other.value_or(race.second.line) == race.second.line);
             return matches && race.space == space && (keeps_value || !race.values_agree);
           });
  }
};

struct LaunchState {
  const Launch* launch = nullptr;
  std::span<Allocation> global;
  const HostMappings* host = nullptr;
  std::vector<LaneRow> constants;
  /// Shared and local memory and variables start as this.
  uint8_t garbage = 0;
  /// A block passes only if no order of the launch's threads could make a difference.
  bool wants_determinism = false;
  /// A block is given up after so many instructions of its warps.
  uint64_t most_steps = UINT64_MAX;
  AccessTable table;
  KnownFaults known;
  Progress* progress = nullptr;
  /// This is null unless the launch is recorded.
  AccessTrace* trace = nullptr;
  /// The blocks from this one on will have to run again, so they may stop.
  std::atomic<uint64_t> first_wasted_block = 0;
};

}  // namespace pixelrace::emu
