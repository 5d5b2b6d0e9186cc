// Plays a block's log through the vector clocks that a ThreadExecutor would have kept.
#include "cuda/emulator/blocks/access_log.hpp"

namespace pixelrace::emu {
namespace {

class LogPlayer {
 public:
  /// Given `is_harmless`, it only judges the log and changes nothing.
  LogPlayer(const Launch& launch, uint32_t block, AccessTable& table, SyncVariables& flags,
            const IsHarmless* is_harmless = nullptr)
      : table_(table),
        flags_(flags),
        is_harmless_(is_harmless),
        block_(block),
        threads_(launch.block_threads()),
        first_thread_(block * threads_) {}

  bool is_ordered = true;

  void play(const AccessLog& log) {
    const auto is_a_fence = [](const LogEntry& entry) { return entry.range.instruction->op == Op::kFence; };
    const auto changes_clocks = [&](const LogEntry& entry) {
      const Instruction& in = *entry.range.instruction;
      return is_a_fence(entry) || (in.order != Order::kPlain && in.op != Op::kStore && !in.ignores_result);
    };
    // A block with no fence releases nothing, so its times cannot matter. In any other, all before a barrier
    // is summed up by the count of barriers, until some thread acquires or fences.
    auto start = log.end();
    if (only_judges() || std::ranges::any_of(log, is_a_fence)) {
      start = std::ranges::find_if(log, changes_clocks);
      while (start != log.begin() && start[-1].range.instruction->op != Op::kBarrier) --start;
    }
    for (const LogEntry& entry : std::span(log.begin(), start)) play_without_clocks(entry.range);
    if (start == log.end()) return;
    times_.assign(threads_, 1);
    common_.acquired.raise(VectorClock::Kind::kBlock, block_, phase_);
    common_.released.block = common_.acquired;
    while (start != log.end()) {
      const auto barrier = std::find_if(start, log.end(), [](const LogEntry& entry) {
        return entry.range.instruction->op == Op::kBarrier;
      });
      const std::span phase(start, barrier == log.end() ? barrier : barrier + 1);
      // Without a fence, a __syncwarp passes on nothing that the next barrier does not.
      const bool may_release = std::ranges::any_of(phase, is_a_fence);
      for (const LogEntry& entry : phase) play(entry.range, may_release);
      start += std::ssize(phase);
    }
  }

 private:
  bool only_judges() const { return is_harmless_ != nullptr; }
  void take(const AccessRange& range, Moment moment) {
    only_judges() ? judge(range) : table_.add(range, moment);
  }

  void play_without_clocks(const AccessRange& range) {
    const Instruction& in = *range.instruction;
    if (in.op == Op::kBarrier) ++phase_;
    if (!in.is_access()) return;
    if (only_judges() || in.order == Order::kPlain || in.op == Op::kLoad)
      return take(range, {.phase = phase_});
    for (uint32_t index = 0; index < range.stretch.count; ++index) {
      ThreadClocks thread{.now = {range.stretch.thread_at(index), block_, 1, phase_}};
      play_strong(range, index, thread);
    }
  }

  /// Most threads have just what the last barrier gave them.
  ThreadClocks& clocks_of(uint32_t thread) {
    const auto [place, is_new] = own_.try_emplace(thread, common_);
    if (is_new) place->second.now = {thread, block_, times_[thread - first_thread_], phase_};
    return place->second;
  }

  void play(const AccessRange& range, bool may_release) {
    const Instruction& in = *range.instruction;
    const Stretch& stretch = range.stretch;
    const auto for_each_member = [&](const auto& visit) {
      for_each_lane(stretch.count, [&](int lane) {
        if (stretch.thread + lane - first_thread_ < threads_) visit(stretch.thread + lane);
      });
    };
    ThreadClocks joined;
    if (in.op == Op::kBarrier) {
      common_.join_into(joined);
      for (const auto& [number, thread] : own_) thread.join_into(joined);
      own_.clear();
      joined.acquired.raise(VectorClock::Kind::kBlock, block_, ++phase_);
      joined.past_barrier = joined.pending_acquire.device;
      common_.leave_with(joined);
    } else if (!in.is_access()) {
      if (in.op == Op::kFence)
        for_each_member([&](uint32_t thread) { clocks_of(thread).fence(in.within_block); });
      if (in.op == Op::kWarpPrimitive && may_release) {
        for_each_member([&](uint32_t thread) { clocks_of(thread).arrive_into(joined); });
        for_each_member([&](uint32_t thread) { clocks_of(thread).leave_with(joined); });
      }
      for_each_member([&](uint32_t thread) { ++times_[thread - first_thread_]; });
    } else if (in.order != Order::kPlain) {
      for (uint32_t index = 0; index < stretch.count; ++index)
        play_strong(range, index, clocks_of(stretch.thread_at(index)));
    } else {
      play_plain(range);
    }
  }

  void play_plain(AccessRange range) {
    const Stretch whole = range.stretch;
    const auto time_at = [&](uint32_t index) { return times_[whole.thread_at(index) - first_thread_]; };
    for (uint32_t first = 0, end = 0; first < whole.count; first = end) {
      while (end < whole.count && time_at(end) == time_at(first)) ++end;
      range.stretch = whole.part(first, end - first);
      take(range, {time_at(first), phase_});
    }
  }

  void play_strong(AccessRange range, uint32_t index, ThreadClocks& thread) {
    const Instruction& in = *range.instruction;
    range.stretch = range.stretch.part(index, 1);
    range.is_strong = is_strong(in, thread.has_fenced);
    const Word address = far_address(range.region) + range.stretch.offset;
    const Access access{&in, Space::kGlobal, address, address};
    const uint32_t version = only_judges() ? 0 : flags_.next_version(access);
    take(range, {times_.empty() ? 1 : times_[thread.now.thread - first_thread_], phase_, version});
    if (!times_.empty() && in.op != Op::kStore && !in.ignores_result) flags_.acquire(access, thread);
    if (in.op == Op::kAtomic) thread.has_fenced = false;
    if (version > 0) flags_.release(access, block_, thread.released, version);
  }

  void judge(const AccessRange& range) {
    const Instruction& in = *range.instruction;
    bool needs_order = false;
    table_.for_each_conflict(range, [&](const Instruction& other, bool is_strong) {
      needs_order = needs_order || !(*is_harmless_)(range, other, is_strong);
    });
    for (uint32_t index = 0; needs_order && is_ordered && index < range.stretch.count; ++index) {
      const auto own = own_.find(range.stretch.thread_at(index));
      const ThreadClocks& thread = own != own_.end() ? own->second : common_;
      const int64_t offset = range.stretch.offset_at(index);
      for (const bool of_writes : {true, false}) {
        if (!of_writes && !in.writes()) continue;
        for (const auto& [earlier, moment] : table_.accesses_at(range.region, offset, of_writes)) {
          const Instruction& other = *earlier.instruction;
          const Stretch& at = earlier.stretch;
          if (at.offset >= offset + in.type.bytes || offset >= at.offset + other.type.bytes ||
              (*is_harmless_)(range, other, earlier.is_strong))
            continue;
          // No fence orders a read through the read-only cache.
          is_ordered = is_ordered && !in.is_read_only && !other.is_read_only &&
                       thread.has_acquired({at.thread, at.thread / threads_, moment.time, moment.phase},
                                           in.bypasses_cache());
        }
      }
    }
  }

  AccessTable& table_;
  SyncVariables& flags_;
  const IsHarmless* is_harmless_;
  uint32_t block_, threads_, first_thread_, phase_ = 0;
  ThreadClocks common_;
  std::map<uint32_t, ThreadClocks> own_;
  std::vector<uint32_t> times_;
};

}  // namespace

bool is_ordered(const AccessLog& log, const Launch& launch, uint32_t block, AccessTable& table,
                SyncVariables& flags, const IsHarmless& is_harmless) {
  LogPlayer player(launch, block, table, flags, &is_harmless);
  player.play(log);
  return player.is_ordered;
}

void commit_log(const AccessLog& log, const Launch& launch, uint32_t block, AccessTable& table,
                SyncVariables& flags) {
  if (table.keeps_times()) return LogPlayer(launch, block, table, flags).play(log);
  for (const LogEntry& entry : log) table.add(entry.range, {});
}

}  // namespace pixelrace::emu
