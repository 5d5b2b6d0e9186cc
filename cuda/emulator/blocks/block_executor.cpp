#include "cuda/emulator/blocks/block_executor.hpp"

namespace pixelrace::emu {
namespace {

/// A warp gives way at the end of a loop after so many steps.
constexpr uint64_t kStepsInATurn = 4096;
constexpr uint64_t kIterationsBeforeWatching = 1024;

}  // namespace

BlockExecutor::BlockExecutor(const LaunchState& state)
    : reached(state.launch->program->code.size() + 1),
      state_(state),
      program_(*state.launch->program),
      rows_(static_cast<Slot>(program_.registers + program_.local_bytes / sizeof(Word))),
      warps_(blocks_for(state.launch->block_threads(), kLanes)),
      values_(warps_.size() * rows_),
      unwritten_(std::make_unique_for_overwrite<LaneRow[]>(values_.size())),
      is_tainted_(warps_.size() * (rows_ + 1)),
      shared_(state.launch->shared_bytes()),
      unwritten_shared_(shared_.size()),
      filter_(warps_.size()),
      shared_usages_(program_.shared_regions.size()),
      latest_usages_(program_.code.size()),
      log_(program_, state.table) {
  const Launch& launch = *state.launch;
  for (Slot slot = 0; slot < rows_; ++slot) {
    const auto special = std::ranges::find(program_.specials, slot, &Special::slot);
    if (special == program_.specials.end() || special->kind == Special::Kind::kZero)
      cleared_rows_.push_back(slot);
  }
  for (uint32_t index = 0; index < warps_.size(); ++index) {
    Warp& warp = warps_[index];
    warp.index = index;
    warp.registers = values_.data() + size_t{index} * rows_;
    warp.unwritten = unwritten_.get() + size_t{index} * rows_;
    warp.is_tainted = is_tainted_.data() + size_t{index} * (rows_ + 1);
    warp.constants = state.constants.data();
    warp.set_lane_specials(launch, index * kLanes);
  }
}

inline void BlockExecutor::start(uint32_t block) {
  const Launch& launch = *state_.launch;
  block_ = block;
  steps_ = 0;
  is_watching_ = has_users_garbage_ = result_->has_stored = result_->has_absent_threads = false;
  has_arrived_ = is_leaving_ = has_accessed_ = result_->is_suspended = false;
  detours_.clear();
  filter_.pass_barrier();
  started_at_ = filter_.now();
  result_->writes.clear();
  for (AccessRuns* runs : {&result_->traced.writes, &result_->traced.samples, &result_->traced.races})
    runs->clear();
  lines_.begin(result_->writes);
  log_.begin();
  std::ranges::fill(is_tainted_, 0);
  std::ranges::fill(shared_, state_.garbage);
  std::ranges::fill(unwritten_shared_, UINT8_MAX);
  for (size_t index = 0; index < shared_usages_.size(); ++index) {
    const NearRegion& region = program_.shared_regions[index];
    shared_usages_[index].unwritten_bytes = region.is_dynamic ? launch.dynamic_shared_bytes : region.bytes;
  }
  for (Warp& warp : warps_) {
    warp.memory = {&launch, state_.global, shared_.data(), nullptr, state_.host};
    warp.alive = first_lanes(launch.block_threads() - warp.index * kLanes);
    warp.group_count = 0;
    warp.add_group({0, warp.alive});
    warp.iterations = warp.poll.count = warp.tainted_registers = 0;
    warp.watch.branch = nullptr;
  }
  // A library may read a register or a local before it writes it, and what an earlier block left there would
  // make the result depend on the number of cores.
  for (Warp& warp : warps_) {
    for (const Slot slot : cleared_rows_) warp.registers[slot].fill(0);
  }
  for (const Special& special : program_.specials) {
    if (special.kind != Special::Kind::kBlockIndex) continue;
    const Word index = launch.value_of(special, block, 0);
    for (Warp& warp : warps_) warp.registers[special.slot].fill(index);
  }
}

void BlockExecutor::run(uint32_t block, const BlockState* from, BlockResult& result) {
  result_ = &result;
  result.is_proven = false;
  while (true) {
    try {
      widely_vectorised([&] { start(block); });
      if (from != nullptr) resume(*from);
      run_block();
      result.log = log_.finish();
      result.is_proven = true;
    } catch (const Restart&) {
      continue;
    } catch (const Unproven&) {
      // A ThreadExecutor will say why.
    } catch (const KernelError&) {
      // So it will here.
    }
    result.steps = steps_;
    return;
  }
}

void BlockExecutor::run_block() {
  for (bool has_lanes = true; has_lanes;) {
    bool gives_way = false;
    for (Warp& warp : warps_) {
      slice_end_ = steps_ + kStepsInATurn;
      warp.polls = false;
      run(warp);
      for (LaneGroup& group : warp.live_groups()) {
        if (group.wait != Wait::kNextRound) continue;
        group.wait = Wait::kNone;
        gives_way = true;
      }
    }
    state_.progress->check();
    if (steps_ > state_.most_steps || block_ >= state_.first_wasted_block || filter_.is_worn_out())
      throw Unproven();
    if (has_arrived_ && !gives_way) return suspend();
    has_lanes = gives_way || pass_barrier();
  }
  if (is_leaving_) throw Unproven();
}

void BlockExecutor::run(Warp& warp) {
  warp.run([&](LaneGroup group, uint32_t horizon) { run_group(warp, group, horizon); },
           [&] { return pass_warp_primitives(warp); });
}

/// Runs the group until it waits, splits, or reaches `horizon`, where other lanes are.
inline void BlockExecutor::run_group(Warp& warp, LaneGroup group, uint32_t horizon) {
  const Instruction* code = program_.code.data();
  const LaneMask lanes = group.lanes;
  while (group.pc < horizon && group.lanes == lanes && group.wait == Wait::kNone) {
    const uint32_t first = group.pc;
    reached[first] = 1;
    for (; warp.tainted_registers > 0 && code[group.pc].op == Op::kCompute && group.pc < horizon;
         ++group.pc) {
      const Instruction& in = code[group.pc];
      if (is_tainted(warp, in.a) || is_tainted(warp, in.b) || is_tainted(warp, in.c)) {
        spread(warp, in, lanes);
      } else {
        set_written(warp, in.d, lanes);
      }
      warp.compute(in, lanes);
    }
    group.pc = warp.compute_from(code, group.pc, horizon, lanes);
    steps_ += group.pc - first + 1;
    if (group.pc == horizon) break;
    const Instruction& in = code[group.pc];
    if (in.is_access()) {
      access(warp, in, group);
    } else if (in.op == Op::kBranch) {
      branch(warp, in, group);
    } else if (in.op == Op::kExit) {
      warp.alive &= ~std::exchange(group.lanes, 0);
    } else {
      run_rare(warp, in, group);
    }
  }
  if (group.lanes != 0) warp.add_group(group);
}

inline void BlockExecutor::branch(Warp& warp, const Instruction& in, LaneGroup& group) {
  if (is_tainted(warp, in.a)) use(warp, in, in.a, group.lanes, 1);
  const bool goes_back = in.target <= group.pc;
  const LaneMask taken = warp.branch(in, group);
  if (taken == 0) return;
  if (in.skips_a_barrier) note_detour(warp, in, taken);
  if (in.is_call()) warp.watch.branch = nullptr;
  if (!goes_back || in.is_call()) return;
  if (++warp.iterations >= kIterationsBeforeWatching) watch_loop(warp, in, taken);
  if (warp.polls || steps_ > slice_end_) group.wait = Wait::kNextRound;
}

[[gnu::noinline]] void BlockExecutor::run_rare(Warp& warp, const Instruction& in, LaneGroup& group) {
  switch (in.op) {
    case Op::kBarrier:
    case Op::kWarpPrimitive:
      use(warp, in, in.op == Op::kBarrier ? in.b : in.members, group.lanes, UINT32_MAX);
      if (in.op == Op::kBarrier && in.c != kZeroSlot) throw Unproven();
      if (in.op == Op::kWarpPrimitive && group.lanes == kAllLanes && pass_at_once(warp, in)) break;
      group.wait = in.op == Op::kBarrier ? Wait::kBarrier : Wait::kWarpPrimitive;
      return;
    case Op::kJump:
      if (warp.source(in.a)[std::countr_zero(group.lanes)] >= program_.code.size()) throw Unproven();
      warp.jump(in, group);
      if (steps_ > slice_end_) group.wait = Wait::kNextRound;
      return;
    case Op::kFence:
      log_.add_event(in, first_thread_of(warp), group.lanes);
      break;
    case Op::kDeclare:
      declare(warp, in, group.lanes);
      break;
    case Op::kActiveMask:
      if (state_.wants_determinism) throw Unproven();
      for_each_lane(group.lanes, [&](int lane) { warp.registers[in.d][lane] = group.lanes; });
      set_written(warp, in.d, group.lanes);
      break;
    default:
      throw Unproven();
  }
  ++group.pc;
}

/// This is Brent's cycle detection. It suspects every loop that a ThreadExecutor would find endless or idle.
[[gnu::noinline]] void BlockExecutor::watch_loop(Warp& warp, const Instruction& branch, LaneMask lanes) {
  auto& watch = warp.watch;
  const Loop& loop = program_.loops[branch.loop];
  // All registers count in a loop that has not been looked into.
  const size_t count = branch.loop != 0 ? loop.deciders.size() : program_.registers;
  const auto decider = [&](size_t index) {
    return branch.loop != 0 ? loop.deciders[index] : LoopRegister{static_cast<Slot>(index), ~Word{0}};
  };
  is_watching_ = true;
  const int first = std::countr_zero(lanes);
  if (watch.branch == &branch && watch.lanes == lanes) {
    bool repeats = true;
    for (size_t index = 0; repeats && index < count; ++index) {
      const auto [slot, bits] = decider(index);
      for (LaneMask left = lanes; repeats && left != 0; left &= left - 1)
        repeats =
            ((warp.registers[slot][std::countr_zero(left)] ^ watch.rows[index][std::countr_zero(left)]) &
             bits) == 0;
    }
    const bool goes_by_registers = branch.loop != 0 && !loop.asks_other_threads &&
                                   (!loop.reads_memory || watch.deciding_reads == deciding_reads_);
    if (repeats && (goes_by_registers || watch.changes == changes_)) throw Unproven();
    if (loop.step_and_end && steps_over_its_end(loop, warp.registers[loop.deciders[0].slot][first],
                                                warp.source(loop.step_and_end->first)[first],
                                                warp.source(loop.step_and_end->second)[first]))
      throw Unproven();
  }
  const bool has_stayed =
      watch.branch != nullptr && branch.target >= watch.branch->target && &branch <= watch.branch;
  if (has_stayed && !std::has_single_bit(warp.iterations)) return;
  watch.branch = &branch;
  watch.lanes = lanes;
  watch.changes = changes_;
  watch.deciding_reads = deciding_reads_;
  watch.rows.resize(count);
  for (size_t index = 0; index < count; ++index) watch.rows[index] = warp.registers[decider(index).slot];
}

}  // namespace pixelrace::emu
