// A race within a program's launch, with all that the stepper needs to repeat it after the program has gone.
#pragma once

#include "cuda/emulator/explore/witness.hpp"
#include "cuda/emulator/recording/snapshot.hpp"
#include "cuda/emulator/report/trace.hpp"

namespace pixelrace::emu {

struct RecordedRace {
  /// Another order may use a buffer that this one did not, so all that are no larger than this come along.
  static constexpr size_t kSmallBytes = 1 << 20;

  Finding finding;
  /// Its allocations have no bytes. Those of `contents` had these before the launch.
  Device device;
  std::map<size_t, Snapshot> contents;
  std::set<size_t> written;
  Launch launch;
  /// The kernel is in this module, which was made from these files and this source.
  ModulePtr module;
  std::vector<std::string> ptx;
  Source source;
};

/// Steps through the blocks of the race's two threads. The blocks before them run first only if the race
/// needs that. The kernel is lowered afresh, with the race's own file as its first.
class RaceStepping : NonCopyable {
 public:
  /// Throws Error if the race does not come about.
  RaceStepping(const RecordedRace& race, Progress& progress);

  const SourceFile& file() const { return file_; }
  /// Gives the moves that lead to the race.
  const Opening& opening() const { return opening_; }
  Trace trace(const Moves& moves, bool to_the_end, Progress& progress) const;

 private:
  /// If it `interleaves`, the second thread goes on as soon as the first has made its access.
  bool find_opening(const Finding& race, bool interleaves, Progress& progress);

  SourceFile file_;
  Opening opening_;
  std::vector<uint32_t> threads_;
  /// Large inputs are shared by the problems' copies.
  std::vector<std::vector<uint8_t>> inputs_;
  Problem plain_, watched_;
};

}  // namespace pixelrace::emu
