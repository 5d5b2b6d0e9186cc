#include "cuda/emulator/blocks/grid_executor.hpp"

#include "cuda/base/parallel.hpp"

namespace pixelrace::emu {
namespace {

/// A wave grows until it has about this much for each core. Its writes should stay in the caches.
constexpr size_t kBytesForACore = 512 << 10, kBlocksForACore = 512;
constexpr uint64_t kStepsForACore = 8 << 20;
constexpr size_t kLongestPause = 256;
/// Below this many threads and steps, the other cores would come too late.
constexpr uint64_t kThreadsWorthSharing = 1024, kStepsWorthSharing = 2000;

}  // namespace

GridExecutor::GridExecutor(Device& device, SyncVariables& flags, Progress& progress)
    : device_(device), flags_(flags) {
  state.host = &device.host_mappings;
  state.progress = &progress;
}

void GridExecutor::bound(uint64_t most_steps) {
  state.most_steps = uint64_t{1} << 25;
  most_steps_ = most_steps;
}

void GridExecutor::begin(const Launch& launch) {
  device_.fill_constants(launch, constants_);
  broadcast(constants_, state.constants);
  state.launch = &launch;
  state.progress->begin_part(launch.grid.count());
  state.table.begin(launch, launch.program->has_a_fence);
  states_.clear();
  originals_.clear();
  cached_regions_.clear();
  state.known = {};
  unlanded_.clear();
  executors_.clear();
  executors_.resize(usable_cores());
  wave_ = launch.threads() >= kThreadsWorthSharing ? executors_.size() : 1;
  pause_ = next_pause_ = 0;
}

void GridExecutor::run_wave(uint64_t first, size_t count) {
  if (results_.size() < count) results_.resize(count);
  state.first_wasted_block = first + count;
  std::atomic<uint64_t> next = first;
  const auto work = [&](size_t core) {
    std::unique_ptr<BlockExecutor>& executor = executors_[core];
    if (executor != nullptr) executor->begin_wave();
    for (uint64_t block = 0; (block = next++) < state.first_wasted_block;) {
      if (executor == nullptr || executor->is_worn_out()) executor = std::make_unique<BlockExecutor>(state);
      BlockResult& result = results_[block - first];
      executor->run(static_cast<uint32_t>(block),
                    states_.empty() || states_[block].warps.empty() ? nullptr : &states_[block], result);
      for (uint64_t known = state.first_wasted_block; !result.is_proven && block < known;)
        state.first_wasted_block.compare_exchange_weak(known, block);
    }
  };
  if (count == 1) return work(0);
  parallel_each(std::min(count, executors_.size()), 1, work);
}

uint64_t GridExecutor::run_from(uint64_t block) {
  state.global = device_.allocations();
  const Launch& launch = *state.launch;
  if (!launch.can_sync_its_grid()) return run_waves(block);
  return block == 0 && run_in_phases() ? launch.grid.count() : block;
}

uint64_t GridExecutor::run_waves(uint64_t block) {
  const uint64_t blocks = state.launch->grid.count();
  const size_t cores = executors_.size();
  while (block < blocks) {
    const uint64_t first = block, earlier_steps = steps_;
    const size_t count = pause_ > 0 ? 1 : std::min<uint64_t>(wave_, blocks - first);
    run_wave(first, count);
    Outcome outcome = Outcome::kCommitted;
    size_t bytes = 0;
    while (outcome == Outcome::kCommitted && block < first + count) {
      BlockResult& result = results_[block - first];
      outcome = commit(static_cast<uint32_t>(block), result, block == first);
      bytes += result.writes.bytes() + result.log.size() * sizeof(LogEntry);
      if (outcome == Outcome::kCommitted || outcome == Outcome::kEndsTheWave) ++block;
    }
    land();
    state.progress->advance_part(block - first);
    if (outcome == Outcome::kUnproven) {
      wave_ = cores;
      return block;
    }
    if (pause_ > 0) {
      --pause_;
    } else if (block < first + count) {
      pause_ = next_pause_;
      next_pause_ = std::min(2 * next_pause_ + 1, kLongestPause);
      wave_ = std::max(cores, count / 2);
    } else if (count > 1 || steps_ - earlier_steps >= kStepsWorthSharing ||
               blocks - block >= kThreadsWorthSharing) {
      next_pause_ = 0;
      const size_t for_a_core =
          std::min({kBlocksForACore, 4 * blocks_for(count, cores), kBytesForACore * count / (bytes + 1),
                    kStepsForACore * count / (steps_ - earlier_steps + 1)});
      wave_ = cores * std::max<size_t>(for_a_core, 1);
    }
  }
  return block;
}

void GridExecutor::land() {
  WriteBuffer::land(unlanded_, state.global);
  unlanded_.clear();
}

bool GridExecutor::is_known(const AccessRange& range, const Instruction& other, bool keeps_values) const {
  const Instruction& in = *range.instruction;
  const Program& program = *state.launch->program;
  const Word address = far_address(range.region);
  if (is_a_librarys_own(program, in, address) && is_a_librarys_own(program, other, address)) return true;
  return state.known.has_race(Space::kGlobal, in.line, other.line, keeps_values);
}

GridExecutor::Conflicts GridExecutor::conflicts_of(const AccessLog& log, const IsHarmless& is_harmless) {
  Conflicts found;
  for (const LogEntry& entry : log) {
    const Instruction& in = *entry.range.instruction;
    if (!in.is_access()) continue;
    state.table.for_each_conflict(entry.range, [&](const Instruction& other, bool is_strong) {
      found.reads_a_write |= entry.reads != 0 && other.writes();
      found.writes_a_read |= !other.writes();
      // Atomics take effect as their blocks commit, so a deferred one finds the others in place.
      if (other.writes() && (entry.reads != 0 || in.op != Op::kAtomic || other.op != Op::kAtomic)) {
        found.overlaps_writes = true;
        land();
      }
      found.need_order = found.need_order || !is_harmless(entry.range, other, is_strong);
    });
  }
  return found;
}

GridExecutor::Outcome GridExecutor::commit(uint32_t block, BlockResult& result, bool is_fresh) {
  if (!result.is_proven) return is_fresh ? Outcome::kUnproven : Outcome::kStale;
  std::optional<bool> keeps_values;
  const auto judge = [&](const AccessRange& range, const Instruction& other, bool is_strong) {
    if (state.wants_determinism) return false;
    if (!is_a_race(*range.instruction, other, is_strong && range.is_strong, true)) return true;
    if (!keeps_values) keeps_values = result.writes.changes_nothing(state.global);
    return is_known(range, other, *keeps_values);
  };
  const IsHarmless is_harmless = std::cref(judge);
  const Conflicts conflicts = conflicts_of(result.log, is_harmless);
  if (!is_fresh && (conflicts.reads_a_write || conflicts.need_order)) return Outcome::kStale;
  if (conflicts.need_order &&
      (!state.table.keeps_times() || state.wants_determinism ||
       !is_ordered(result.log, *state.launch, block, state.table, flags_, is_harmless)))
    return Outcome::kUnproven;

  if (!states_.empty()) {
    keep_for_undoing(result);
    has_changed_memory_ = has_changed_memory_ || !result.writes.changes_nothing(state.global);
    suspended_blocks_ += result.is_suspended ? 1 : 0;
    std::swap(states_[block], result.state);
  }
  // An earlier block of the wave may have left unwritten bits there.
  result.writes.may_change_shadows |= conflicts.overlaps_writes;
  unlanded_.push_back(&result.writes);
  const auto is_a_done_atomic = [](const LogEntry& entry) {
    return entry.range.instruction->op == Op::kAtomic && entry.reads != 0;
  };
  if (conflicts.overlaps_writes || std::ranges::any_of(result.log, is_a_done_atomic)) land();
  result.writes.do_atomics();
  if (state.trace != nullptr) trace(result, keeps_values.has_value());
  commit_log(result.log, *state.launch, block, state.table, flags_);
  has_stored = has_stored || result.has_stored;
  has_absent_threads = has_absent_threads || result.has_absent_threads;
  if ((steps_ += result.steps) > most_steps_)
    throw KernelError(Verdict::kInconclusive,
                      {{Remark::Kind::kError, 0, "the budget of steps ran out"},
                       {Remark::Kind::kHint, 0,
                        "Blocks had ended, so the launch may only be too long to check. Try a smaller one"}});
  // Later blocks leave a read out of their logs if the table had it already.
  return conflicts.writes_a_read ? Outcome::kEndsTheWave : Outcome::kCommitted;
}

void GridExecutor::trace(const BlockResult& result, bool races_with_others) {
  AccessTrace& trace = *state.trace;
  trace.writes.append(result.traced.writes);
  for (const AccessRun& run : result.traced.samples.list) trace.add_sample(run);
  for (const AccessRun& run : result.traced.races.list) trace.add_race(run);
  if (!races_with_others || state.known.races.empty()) return;
  for (const LogEntry& entry : result.log) {
    const Instruction& in = *entry.range.instruction;
    for (uint32_t index = 0; in.is_access() && index < entry.range.stretch.count; ++index) {
      AccessRange one = entry.range;
      one.stretch = one.stretch.part(index, 1);
      state.table.for_each_conflict(one, [&](const Instruction& other, bool is_strong) {
        if (is_a_race(in, other, is_strong && one.is_strong, true) &&
            state.known.has_race(Space::kGlobal, in.line, other.line, true))
          trace.add_race(run_of(*state.launch->program, in, one.region, one.stretch.offset, 0));
      });
    }
  }
}

void GridExecutor::add_reached(std::vector<uint8_t>& reached) const {
  for (const auto& executor : executors_) {
    for (size_t at = 0; executor != nullptr && at < reached.size(); ++at)
      reached[at] |= executor->reached[at];
  }
}

}  // namespace pixelrace::emu
