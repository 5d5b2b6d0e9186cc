// Runs one launch, once and for good, block after block. A GridExecutor takes each block first, and those
// that it cannot prove right run here, a thread at a time. The lanes of a warp take each access together, as
// on a card, so a race spoils the result much as it would there. The checks find it from the ordering in any
// case.
#pragma once

#include <set>

#include "cuda/emulator/blocks/grid_executor.hpp"
#include "cuda/emulator/explore/thread_executor.hpp"

namespace pixelrace::emu {

class LockstepExecutor final : public ThreadExecutor {
 public:
  /// With `is_bounded`, a launch that is too long throws KernelError.
  LockstepExecutor(Device& device, UnwrittenValues& origins, Progress& progress, bool is_bounded = false);

  /// The launch must outlive the run, and so must the trace if there is one.
  void begin(const Launch& launch, AccessTrace* trace = nullptr);

  /// A launch may wait for a flag that another stream or the host has yet to set. It is stuck if it has
  /// changed nothing since it was last resumed.
  enum class Outcome : uint8_t { kEnded, kWaits, kIsStuck };
  /// Throws KernelError if a thread faults, or if the launch can never end.
  Outcome resume();

  Footprint::Pages footprint() const { return grid_.state.table.footprint(); }
  /// Counts the work of all its launches, as if all had run a thread at a time.
  uint64_t total_work() const { return work + grid_.steps() * kLanes; }
  /// Every thread waits for a change that the launch itself will not make.
  bool is_asleep() const { return is_asleep_; }

  /// Gives what has been found so far, also after an error or a cancellation.
  std::vector<Finding> take_findings();
  /// The thread that faulted had made its address from an unwritten value.
  bool is_fault_explained() const { return is_fault_explained_; }
  /// A card writes this to standard error for the threads that failed an assertion.
  std::string failed_assertions;
  /// So many blocks of all its launches have run a thread at a time.
  uint64_t explained_blocks = 0;
  /// Tests clear this, to compare the two ways.
  bool tries_warps_first = true;

 private:
  bool use(Thread& thread, UnwrittenValues::Use how, Unwritten used) override;
  void mismatch(const KernelError& error) override;
  void miss_barrier(const Thread& absent, const Thread& waiter) override;

  void approach(const Thread& thread, const Access& access) override;
  void touch(const Thread& thread, const Access& access, uint32_t version) override;
  void store_unwritten(const Instruction& in, Unwritten stored) override;

  /// Call it when no block is under way.
  void run_proven_blocks();
  void share_findings();
  /// Tells the checks what the blocks before those under way have done to these eight bytes.
  void recall(const Thread& thread, const Access& access, bool of_writes);

  /// Each returns whether some thread can still move.
  bool run_block(Block& block);
  bool run_warp(std::span<Thread> lanes);
  /// Returns whether the thread has stopped just before an access.
  bool run_lane(Thread& lane, bool is_granted);
  void start_block();

  Checks own_checks_;
  GridExecutor grid_;
  /// Bit 0 says that the earlier writes have been recalled, and bit 1 the reads.
  Shadow<uint8_t> recalled_;
  /// The checks have seen the blocks from this one on.
  uint64_t first_seen_block_ = 0;
  uint64_t explained_before_ = 0;

  std::map<std::pair<const Instruction*, Word>, uint32_t> stored_origins_;
  /// Each use of an unwritten value has its origin, and each instruction gets one.
  std::map<const Instruction*, std::pair<Finding, uint32_t>> uses_;
  std::optional<Finding> mismatch_;
  /// These branches and barriers have been judged.
  std::set<std::pair<const Instruction*, const Instruction*>> detours_;
  std::optional<KernelError> failure_;
  std::set<uint32_t> runnable_;
  uint64_t started_blocks_ = 0;
  bool is_asleep_ = false, has_polled_ = false, is_fault_explained_ = false;
};

}  // namespace pixelrace::emu
