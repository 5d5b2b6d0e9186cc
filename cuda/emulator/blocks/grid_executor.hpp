// Runs the blocks of a launch on all cores, with the result that they would have one after the other.
//
// This is speculation with commits in order. The blocks of a wave run side by side on memory as it stood
// before them, each with its writes kept aside. Then each in turn is compared with the accesses of all
// earlier blocks, and its writes land. One that has read what an earlier block of its wave wrote runs again.
// So neither the bytes nor the findings depend on the number of cores.
#pragma once

#include "cuda/emulator/blocks/block_executor.hpp"

namespace pixelrace::emu {

class GridExecutor {
 public:
  /// Strong writes release their clocks into `flags`.
  GridExecutor(Device& device, SyncVariables& flags, Progress& progress);

  /// Gives it a budget, in which a block that is too long is unproven, and too long a run throws KernelError.
  void bound(uint64_t most_steps = uint64_t{1} << 32);
  /// The launch must outlive the run.
  void begin(const Launch& launch);
  /// Runs the blocks from this one on, and returns the first that it could not prove right, or their number.
  /// That block has changed nothing.
  uint64_t run_from(uint64_t block);
  /// Marks the instructions that have run, as ThreadExecutor::reached does.
  void add_reached(std::vector<uint8_t>& reached) const;

  /// Counts the instructions of the warps that have committed, in all its launches.
  uint64_t steps() const { return steps_; }

  LaunchState state;
  /// These cover all its launches.
  bool has_stored = false, has_absent_threads = false;

 private:
  enum class Outcome : uint8_t {
    kCommitted,
    /// It has committed, but the rest of the wave may have missed its writes.
    kEndsTheWave,
    kStale,
    kUnproven
  };

  /// How a block's accesses meet those of the blocks that have committed.
  struct Conflicts {
    bool reads_a_write = false, overlaps_writes = false, writes_a_read = false;
    /// Some pair is a race, unless a fence orders it.
    bool need_order = false;
  };

  uint64_t run_waves(uint64_t block);
  void run_wave(uint64_t first, size_t count);
  /// Runs a cooperative launch from one grid.sync() to the next. Returns false, with all undone, unless it is
  /// proven.
  bool run_in_phases();
  void keep_for_undoing(const BlockResult& result);
  Conflicts conflicts_of(const AccessLog& log, const IsHarmless& is_harmless);
  /// A fresh block has run on memory as it is now.
  Outcome commit(uint32_t block, BlockResult& result, bool is_fresh);
  /// Call it before the block joins the table.
  void trace(const BlockResult& result, bool races_with_others);
  void land();
  bool is_known(const AccessRange& range, const Instruction& other, bool keeps_values) const;

  Device& device_;
  SyncVariables& flags_;
  std::vector<Word> constants_;
  std::vector<std::unique_ptr<BlockExecutor>> executors_;
  std::vector<BlockResult> results_;
  /// These blocks have committed, and share no byte. Their stores land together.
  std::vector<const WriteBuffer*> unlanded_;

  uint64_t steps_ = 0, most_steps_ = UINT64_MAX;
  /// The next wave has so many blocks, once so many more have run alone. Blocks that depend on each other
  /// make that pause longer each time.
  size_t wave_ = 0, pause_ = 0, next_pause_ = 0;

  /// The rest is for a cooperative launch. A block has no warps in its state until it has been suspended.
  std::vector<BlockState> states_;
  uint64_t suspended_blocks_ = 0;
  bool has_changed_memory_ = false;
  struct Original {
    std::vector<uint8_t> bytes;
    UnwrittenBytes shadow;
  };
  std::map<uint32_t, Original> originals_;
  std::set<uint32_t> cached_regions_;
};

}  // namespace pixelrace::emu
