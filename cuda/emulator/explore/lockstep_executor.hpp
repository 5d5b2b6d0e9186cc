// Runs one launch of a whole program, once and for good. The lanes of a warp take each access together, as on
// a card, so a race spoils the result much as it would there. The checks find it from the ordering in any
// case.
#pragma once

#include <set>

#include "cuda/emulator/explore/thread_executor.hpp"

namespace pixelrace::emu {

class LockstepExecutor final : public ThreadExecutor {
 public:
  LockstepExecutor(Device& device, UnwrittenValues& origins, Progress& progress);

  /// The launch and the footprint must outlive the run.
  void begin(const Launch& launch, Footprint& footprint);

  /// A launch may wait for a flag that another stream or the host has yet to set. It is stuck if it has
  /// changed nothing since it was last resumed.
  enum class Outcome : uint8_t { kEnded, kWaits, kIsStuck };
  /// Throws KernelError if a thread faults, or if the launch can never end.
  Outcome resume();

  /// Every thread waits for a change that the launch itself will not make.
  bool is_asleep() const { return is_asleep_; }

  /// Gives what has been found so far, also after an error or a cancellation.
  std::vector<Finding> take_findings();
  /// The thread that faulted had made its address from an unwritten value.
  bool is_fault_explained() const { return is_fault_explained_; }
  /// A card writes this to standard error for the threads that failed an assertion.
  std::string failed_assertions;

 private:
  bool use(Thread& thread, UnwrittenValues::Use how, Unwritten used) override;
  void mismatch(const KernelError& error) override;
  void miss_barrier(const Thread& absent, const Thread& waiter) override;

  /// Each returns whether some thread can still move.
  bool run_block(Block& block);
  bool run_warp(std::span<Thread> lanes);
  /// Returns whether the thread has stopped just before an access.
  bool run_lane(Thread& lane, bool is_granted);
  void start_block();

  Checks own_checks_;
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
