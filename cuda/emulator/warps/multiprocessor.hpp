// One emulated multiprocessor: a few resident blocks, and the writes that they have sent to global memory.
#pragma once

#include <exception>

#include "cuda/base/random.hpp"
#include "cuda/emulator/device/primitives.hpp"
#include "cuda/emulator/warps/observer.hpp"
#include "cuda/emulator/warps/simt.hpp"

namespace pixelrace::emu {

/// One access of a traced thread to writable global memory. A trace lists them in the order that they took
/// effect.
struct TracedAccess {
  uint64_t thread;
  /// This says which of the thread's stores landed, from 1. With 0, it read or did an atomic.
  uint32_t store;
};

/// What the multiprocessors of one launch have in common.
struct LaunchPlan {
  const Launch* launch = nullptr;
  std::span<Allocation> global;
  std::vector<LaneRow> constants;
  /// Tiny blocks that do not cooperate share a warp, this many at a time, or they would waste its lanes.
  uint32_t blocks_in_warp = 1;
  uint32_t warps_in_block = 1, resident_blocks = 1;
  /// These threads are sorted.
  std::span<const uint64_t> traced;
  WarpObserver* observer = nullptr;
};

class Multiprocessor {
 public:
  /// With `is_used` false it only reserves memory, so that a larger launch allocates nothing.
  void prepare(const LaunchPlan& plan, uint64_t seed, bool is_used);
  /// Makes the blocks from `first` on resident. Returns false if there is no room.
  bool accept(uint64_t first);
  size_t busy_warps() const { return busy_blocks_ * plan_->warps_in_block; }

  /// Runs its warps until each must wait for global memory, which it only reads. A failure is kept for
  /// end_round().
  void run_round() noexcept;
  void report_reads(std::vector<TracedAccess>& trace);
  /// Lands the plain stores of the round before.
  void land_late_stores(std::vector<TracedAccess>& trace);
  /// Does this round's atomics, and lands the stores that may not be late.
  void end_round(std::vector<TracedAccess>& trace, std::string& printed);

  /// Gives the first thread that has not ended and waits for no other, if there is one.
  std::optional<Waiter> first_running_thread() const;

  /// These count from prepare(). Steps are counted for each warp, and instructions for each thread.
  uint64_t steps = 0, instructions = 0, exits = 0;

 private:
  struct Warp : SimtWarp {
    LaneMask traced = 0;
    /// Each has a bit for every allocation with a pending store of this warp: from this round, and from the
    /// last.
    uint64_t fresh = 0, late = 0;
    /// The warp waits for its stores, so none lands late.
    bool drains = false;
    /// The warp has made a strong read, so it may be spinning and yields at the end of a loop.
    bool polls = false;
    /// It is the first of its block to run.
    bool leads = false;
    uint64_t first_block = 0;
    uint32_t first_thread = 0;
    /// Where blocks share the warp, this says which of them each part of it runs.
    std::array<uint8_t, kLanes> places{};
    std::array<uint32_t, kLanes> stores{};
  };

  struct Block {
    std::span<Warp> warps;
    bool is_busy = false, is_new = false;
  };

  /// A store or an atomic on its way to global memory.
  struct PendingWrite {
    const Instruction* instruction;
    Warp* warp;
    LaneMask lanes;
    uint8_t* data;
    std::vector<TracedAccess> trace;
    /// This has an offset and a value for each of the lanes, in their order.
    std::array<std::pair<Word, Word>, kLanes> accesses;
  };

  struct Queue {
    std::vector<PendingWrite> writes;
    size_t count = 0;
  };

  // multiprocessor.cpp
  void start(Block& block);
  void run(Block& block);
  bool pass_barrier(Block& block);
  void land(PendingWrite& write, std::vector<TracedAccess>& trace);
  uint64_t thread_of(const Warp& warp, int lane) const;
  void record(Warp& warp, LaneMask lanes, bool stores, std::vector<TracedAccess>& trace) const;

  // warp.cpp
  void run(Warp& warp);
  void run_group(Warp& warp, LaneGroup group, uint32_t horizon);
  /// May narrow the group, and leaves it at the next instruction unless it must try again.
  void access(Warp& warp, const Instruction& in, LaneGroup& group);
  void run_rare(Warp& warp, const Instruction& in, LaneGroup& group);

  bool pass_warp_primitives(Warp& warp) const;

  const LaunchPlan* plan_ = nullptr;
  Random random_{0};
  std::vector<Block> blocks_;
  std::vector<Warp> warps_;
  std::vector<LaneRow> registers_;
  std::vector<uint8_t> local_, shared_;
  size_t busy_blocks_ = 0;
  uint64_t slice_end_ = 0;
  Queue fresh_, late_;
  std::vector<TracedAccess> reads_;
  std::string printed_;
  std::exception_ptr failure_;
};

}  // namespace pixelrace::emu
