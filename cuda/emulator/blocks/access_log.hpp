// A block's accesses to global memory, as ranges. Where the kernel has fences, the log also has what orders
// them.
#pragma once

#include "cuda/emulator/checks/access_table.hpp"
#include "cuda/emulator/warps/simt.hpp"

namespace pixelrace::emu {

struct LogEntry {
  /// A barrier has only its instruction. A fence or a __syncwarp has its warp's first thread and, as its
  /// count, a mask of lanes.
  AccessRange range;
  /// So many fences, barriers and strong accesses came before it.
  uint32_t place : 31;
  /// The block has gone on with what it found there.
  uint32_t reads : 1;
};

using AccessLog = std::vector<LogEntry>;

class LogWriter {
 public:
  LogWriter(const Program& program, const AccessTable& table)
      : code_(program.code.data()), table_(table), open_at_(program.code.size()) {}

  void begin();
  void begin_wave() { earlier_reads_.clear(); }

  /// `access` has the thread of lane 0, and no offset.
  void add(LogEntry access, const LanePlaces& places) {
    Stretch& stretch = access.range.stretch;
    const uint32_t first_thread = stretch.thread;
    const int first = std::countr_zero(places.lanes);
    if (places.pattern == LanePlaces::Pattern::kConsecutive) {
      stretch = {static_cast<int64_t>(places.first()), first_thread, kLanes,
                 access.range.instruction->type.bytes, 1};
      return add(access);
    }
    const auto stride =
        static_cast<int64_t>(places.offsets[std::min(first + 1, kLanes - 1)] - places.first());
    const bool is_near = stride >= -Stretch::kLongestStride && stride <= Stretch::kLongestStride;
    const Word following = is_near ? places.following(stride) : 0;
    for_each_lane(places.lanes & ~following, [&](int lane) {
      // Of the threads at one place any will do, unless their times may differ.
      const uint32_t count =
          stride == 0 && !table_.keeps_times() ? 1 : 1 + std::countr_one(following >> lane >> 1);
      stretch = {static_cast<int64_t>(places.offsets[lane]), first_thread + lane, count,
                 static_cast<int16_t>(count > 1 ? stride : 0), 1};
      add(access);
    });
  }

  void add_event(const Instruction& in, uint32_t first_thread, LaneMask lanes) {
    if (table_.keeps_times()) add_in_order({{{0, first_thread, lanes}, &in}});
  }

  /// Gives the log in order, with no repeats.
  const AccessLog& finish();

 private:
  void add(const LogEntry& access);
  void add_in_order(LogEntry entry);
  void close(const LogEntry& access);
  void compact();
  void drop_earlier_reads();

  const Instruction* code_;
  const AccessTable& table_;
  AccessLog log_;
  /// Each instruction's latest range may still grow. `open_at_` counts from 1 in `open_`.
  AccessLog open_;
  std::vector<uint32_t> open_at_;
  /// The last block of this wave read these, in buffers that it did not write.
  AccessLog earlier_reads_, reads_;
  uint32_t place_ = 0;
  size_t most_entries_ = 0;
};

/// Says whether a conflict of the range with an earlier instruction, strong or not, needs no order.
using IsHarmless = std::function<bool(const AccessRange&, const Instruction&, bool)>;
/// Says whether flags and fences order the block after each earlier access with which it conflicts. The table
/// must keep times. Nothing is changed.
bool is_ordered(const AccessLog& log, const Launch& launch, uint32_t block, AccessTable& table,
                SyncVariables& flags, const IsHarmless& is_harmless);

/// Adds an ended block's log to the table. Its strong writes release what its fences have ordered before
/// them.
void commit_log(const AccessLog& log, const Launch& launch, uint32_t block, AccessTable& table,
                SyncVariables& flags);

}  // namespace pixelrace::emu
