// Runs one block a warp at a time, with every check on, and changes no global memory. It does not explain. It
// either proves that the block has nothing new to report, or gives it up to a ThreadExecutor.
#pragma once

#include <unordered_map>

#include "cuda/emulator/blocks/access_log.hpp"
#include "cuda/emulator/blocks/conflict_filter.hpp"
#include "cuda/emulator/blocks/launch_state.hpp"
#include "cuda/emulator/blocks/touched_lines.hpp"
#include "cuda/emulator/blocks/write_buffer.hpp"

namespace pixelrace::emu {

/// A block that waits in grid.sync().
struct BlockState {
  std::vector<SimtWarp> warps;
  std::vector<LaneRow> values, unwritten;
  std::vector<uint8_t> is_tainted, shared, unwritten_shared;
  bool has_users_garbage = false;
};

struct BlockResult {
  bool is_proven = false, has_stored = false;
  /// A barrier or a warp primitive went on without a thread that had ended.
  bool has_absent_threads = false;
  uint64_t steps = 0;
  WriteBuffer writes;
  AccessLog log;
  /// These are its parts of an AccessTrace.
  struct {
    AccessRuns writes, samples, races;
  } traced;
  /// If it has stopped in grid.sync(), this is how it stands.
  bool is_suspended = false;
  BlockState state;
};

class BlockExecutor : NonCopyable {
 public:
  explicit BlockExecutor(const LaunchState& state);

  /// Runs the block from its start, or on from a grid.sync().
  void run(uint32_t block, const BlockState* from, BlockResult& result);
  /// From now on, each block that it runs commits only if those before it do.
  void begin_wave() { log_.begin_wave(); }
  /// It has passed so many barriers that a new one must take its place.
  bool is_worn_out() const { return filter_.is_worn_out(); }

  /// This marks each instruction that has run, but for arithmetic in the midst of more.
  std::vector<uint8_t> reached;

 private:
  /// These are thrown: to give the block up, and to start it again with a buffer watched more closely.
  struct Unproven : std::exception {};
  struct Restart : std::exception {};

  /// Each eight bytes of local memory are a row after those of the registers.
  struct Warp : SimtWarp {
    uint32_t index = 0;
    /// A row of unwritten bits counts only while its flag is set. The last flag stands for all constants.
    LaneRow* unwritten = nullptr;
    uint8_t* is_tainted = nullptr;
    uint32_t tainted_registers = 0;
    /// It has made a strong read, so it may be spinning and gives way at the end of a loop.
    bool polls = false;
    uint64_t iterations = 0;
    /// A long loop is compared with how it stood at one iteration.
    struct {
      const Instruction* branch;
      LaneMask lanes;
      uint64_t changes, deciding_reads;
      std::vector<LaneRow> rows;
    } watch{};
    /// It has read this value there so many times running.
    struct {
      Word address, value;
      uint32_t count;
    } poll{};
  };

  /// How the block uses one shared variable or one buffer. The first three are learnt, and hold for later
  /// blocks.
  struct Usage {
    /// Reads are left out of the ConflictFilter, and atomics are deferred, until that turns out to be unsafe.
    bool tracks_all = false;
    /// A cell stands for so many bytes, as a power of two, or there are none yet.
    std::optional<int> cell_shift;
    std::vector<ConflictFilter::Cell> shared_cells;
    /// These are the filter's times of the latest such accesses.
    uint32_t used_at = 0, read_at = 0, cached_at = 0, written_at = 0, deferred_at = 0;
    uint8_t deferred_bytes = 0;
    /// A shared variable has so many bytes left with an unwritten bit.
    size_t unwritten_bytes = 0;
  };

  /// Lanes that have taken a branch over a barrier, since the last barrier.
  struct Detour {
    const Instruction* branch;
    std::array<LaneMask, kLanes> lanes;
  };

  // block_executor.cpp
  void start(uint32_t block);
  void run_block();
  void run(Warp& warp);
  void run_group(Warp& warp, LaneGroup group, uint32_t horizon);
  void branch(Warp& warp, const Instruction& in, LaneGroup& group);
  void run_rare(Warp& warp, const Instruction& in, LaneGroup& group);
  /// Gives up if the loop may be endless.
  void watch_loop(Warp& warp, const Instruction& branch, LaneMask lanes);
  uint32_t first_thread_of(const Warp& warp) const {
    return block_ * state_.launch->block_threads() + warp.index * kLanes;
  }

  // barriers.cpp
  void note_detour(const Warp& warp, const Instruction& branch, LaneMask lanes);
  /// Returns false if the block has ended. Call it when no lane can move.
  bool pass_barrier();
  void require_no_detour(const Instruction& barrier);
  bool pass_warp_primitives(Warp& warp);
  /// Returns false unless this is a shuffle, a vote or a __syncwarp of a whole warp, with nothing unusual
  /// about it.
  bool pass_at_once(Warp& warp, const Instruction& in);

  // grid_sync.cpp
  void access_workspace(Warp& warp, const Instruction& in, LaneGroup& group, size_t offset);
  void suspend();
  void resume(const BlockState& state);

  // unwritten_rows.cpp, and here what is inlined
  bool is_tainted(const Warp& warp, Slot slot) const { return warp.is_tainted[std::min(slot, rows_)] != 0; }
  const Word* unwritten(const Warp& warp, Slot slot) const {
    return is_tainted(warp, slot) ? warp.unwritten[slot].data() : state_.constants[0].data();
  }
  void set_tainted(Warp& warp, Slot slot, bool is_tainted) const {
    if (slot < program_.registers) warp.tainted_registers += (is_tainted ? 1 : 0) - warp.is_tainted[slot];
    warp.is_tainted[slot] = is_tainted ? 1 : 0;
  }
  void set_written(Warp& warp, Slot slot, LaneMask lanes) {
    if (warp.is_tainted[slot] == 0) return;
    if (lanes == warp.alive) return set_tainted(warp, slot, false);
    set_unwritten(warp, slot, state_.constants[0].data(), lanes);
  }
  /// Gives the lanes that have any of these bits unwritten.
  LaneMask tainted_lanes(const Warp& warp, Slot slot, LaneMask lanes, Word bits) const;
  void set_unwritten(Warp& warp, Slot slot, const Word* bits, LaneMask lanes);
  void spread(Warp& warp, const Instruction& in, LaneMask lanes);
  void spread_across(Warp& warp, const WarpOperands& operands, LaneMask participants);
  void declare(Warp& warp, const Instruction& in, LaneMask lanes);
  /// Gives up if the instruction uses unwritten bits of the register, unless that is known.
  void use(const Warp& warp, const Instruction& in, Slot slot, LaneMask lanes, Word bits) const;

  // local_memory.cpp
  void access_local(Warp& warp, const Instruction& in, size_t offset, LaneMask lanes);
  /// The bytes lie within one row. `missing` may be null.
  void write_local(Warp& warp, size_t offset, size_t count, const Word* values, const Word* missing,
                   LaneMask lanes);
  void scatter_local(Warp& warp, const Instruction& in, size_t start, const LanePlaces& places);

  // accesses.cpp
  void access(Warp& warp, const Instruction& in, LaneGroup& group);
  void note_garbage(const Warp& warp, const Instruction& access) {
    if (warp.tainted_registers > 0 && access.line != 0 && is_tainted(warp, access.d))
      has_users_garbage_ = true;
  }
  void access_anywhere(Warp& warp, const Instruction& in, LaneGroup& group);
  /// Returns whether the access must go through the ConflictFilter.
  bool track(const Instruction& in, Usage& usage);
  [[noreturn]] static void track_all(Usage& usage);
  void suspect_race(Space space, const Instruction& in, bool keeps_value) const;
  bool is_judged(const Instruction& in, Word address) const {
    return state_.wants_determinism || !is_a_librarys_own(program_, in, address);
  }
  void filter_shared(const Warp& warp, const Instruction& in, const Segment& segment,
                     const LanePlaces& places, Usage& usage);
  void write_shared(Warp& warp, const Instruction& in, const Segment& segment, const LanePlaces& places,
                    Usage& usage);

  // global_memory.cpp
  void access_global(Warp& warp, const Instruction& in, const Segment& segment, const LanePlaces& places);
  /// Returns whether the atomic can wait until the block commits.
  bool defer(Warp& warp, const Instruction& in, const Segment& segment, const LanePlaces& places,
             Usage& usage);
  /// These lanes take more than the copying of bytes, may race, and have read what their block wrote.
  struct Leftover {
    LaneMask singly = 0, may_race = 0, from_lines = 0;
  };
  Leftover access_pieces(Warp& warp, const Instruction& in, const Segment& segment, const LanePlaces& places,
                         const Usage& usage, bool is_tracked);
  void access_lanes(Warp& warp, const Instruction& in, const Segment& segment, const LanePlaces& places,
                    LaneMask lanes, LaneMask may_race);
  void trace(const Warp& warp, const Instruction& in, const Segment& segment, const LanePlaces& places,
             LaneMask may_race);
  void note_cached(WriteBuffer::Line& line, const Instruction& in, uint64_t bytes, bool judges) const;
  /// Gives up unless the instruction is known to store these unwritten bits.
  uint32_t origin_of_store(const Instruction& in, Word bits) const;
  void note_poll(Warp& warp, const Instruction& in, const LanePlaces& places);

  const LaunchState& state_;
  const Program& program_;
  const Slot rows_;
  std::vector<Slot> cleared_rows_;
  std::vector<Warp> warps_;
  std::vector<LaneRow> values_;
  std::unique_ptr<LaneRow[]> unwritten_;
  std::vector<uint8_t> is_tainted_, shared_, unwritten_shared_;

  ConflictFilter filter_;
  std::vector<Usage> shared_usages_;
  std::unordered_map<uint32_t, Usage> global_usages_;
  /// This spares the search for the buffer that each instruction used last.
  std::vector<std::pair<uint32_t, Usage*>> latest_usages_;
  TouchedLines lines_{filter_};
  LogWriter log_;

  uint32_t block_ = 0, started_at_ = 0;
  BlockResult* result_ = nullptr;
  uint64_t steps_ = 0, slice_end_ = 0;
  /// These count the writes that may have changed a value, and the reads of others' memory that decide a
  /// loop.
  uint64_t changes_ = 0, deciding_reads_ = 0;
  /// Some loop has been long, so it is worth finding out which stores change nothing.
  bool is_watching_ = false;
  /// Not every unwritten value in the block is a library's own.
  bool has_users_garbage_ = false;
  /// A thread has come to grid.sync(), or has yet to bring its block the news that all others have.
  bool has_arrived_ = false, is_leaving_ = false;
  /// The block has accessed shared or global memory since its last barrier.
  bool has_accessed_ = false;
  std::vector<Detour> detours_;
  std::map<std::pair<const Instruction*, const Instruction*>, bool> rejoins_;
};

}  // namespace pixelrace::emu
