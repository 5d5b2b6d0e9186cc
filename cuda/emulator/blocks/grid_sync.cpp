// In grid.sync(), a block passes a barrier, one thread adds to a count and polls it until its highest bit
// flips, and the block passes another barrier. If nothing else happens between those barriers, then all that
// any block did before comes before all that any does after. So a cooperative launch is as good as several
// launches, between which the blocks keep their registers and their shared memory.
#include "cuda/emulator/blocks/grid_executor.hpp"

namespace pixelrace::emu {

[[gnu::noinline]] void BlockExecutor::access_workspace(Warp& warp, const Instruction& in, LaneGroup& group,
                                                       size_t offset) {
  constexpr Word kFlipped = 1U << 31;
  const bool arrives = in.op == Op::kAtomic && !has_arrived_ && !is_leaving_,
             polls = in.op == Op::kLoad && is_leaving_;
  if (offset != kGridCountOffset || !std::has_single_bit(group.lanes) || (!arrives && !polls))
    throw Unproven();
  warp.registers[in.d][std::countr_zero(group.lanes)] = arrives ? 0 : kFlipped;
  set_written(warp, in.d, group.lanes);
  has_arrived_ = arrives;
  if (arrives) group.wait = Wait::kGrid;
}

void BlockExecutor::suspend() {
  if (has_accessed_) throw Unproven();
  BlockState& state = result_->state;
  state.warps.assign(warps_.begin(), warps_.end());
  state.values = values_;
  state.unwritten.clear();
  for (const Warp& warp : warps_) {
    for (Slot slot = 0; slot < rows_; ++slot) {
      if (is_tainted(warp, slot)) state.unwritten.push_back(warp.unwritten[slot]);
    }
  }
  state.is_tainted = is_tainted_;
  state.shared = shared_;
  state.unwritten_shared = unwritten_shared_;
  state.has_users_garbage = has_users_garbage_;
  result_->is_suspended = true;
}

void BlockExecutor::resume(const BlockState& state) {
  std::ranges::copy(state.values, values_.begin());
  std::ranges::copy(state.shared, shared_.begin());
  std::ranges::copy(state.unwritten_shared, unwritten_shared_.begin());
  auto unwritten = state.unwritten.begin();
  for (Warp& warp : warps_) {
    const SimtWarp& saved = state.warps[warp.index];
    warp.alive = saved.alive;
    warp.group_count = saved.group_count;
    warp.groups = saved.groups;
    for (LaneGroup& group : warp.live_groups())
      group.wait = group.wait == Wait::kGrid ? Wait::kNone : group.wait;
    for (Slot slot = 0; slot < rows_; ++slot) {
      if (state.is_tainted[warp.index * (rows_ + 1) + slot] == 0) continue;
      warp.unwritten[slot] = *unwritten++;
      set_tainted(warp, slot, true);
    }
  }
  for (size_t index = 0; index < shared_usages_.size(); ++index) {
    size_t& bytes = shared_usages_[index].unwritten_bytes;
    const auto first =
        unwritten_shared_.begin() + static_cast<std::ptrdiff_t>(program_.shared_regions[index].offset);
    bytes -= std::count(first, first + static_cast<std::ptrdiff_t>(bytes), 0);
  }
  has_users_garbage_ = state.has_users_garbage;
  is_leaving_ = true;
}

void GridExecutor::keep_for_undoing(const BlockResult& result) {
  for (const LogEntry& entry : result.log) {
    const Instruction& in = *entry.range.instruction;
    const uint32_t region = entry.range.region;
    if (in.is_read_only) cached_regions_.insert(region);
    if (!in.writes() || originals_.contains(region)) continue;
    const Allocation& buffer = state.global[region];
    originals_[region] = {{buffer.bytes().begin(), buffer.bytes().end()}, buffer.shadow};
  }
}

bool GridExecutor::run_in_phases() {
  const uint64_t blocks = state.launch->grid.count();
  // A grid that goes round for ever must come to a ThreadExecutor, which can tell.
  constexpr int kMostIdlePhases = 100'000;
  state.table.begin(*state.launch, false);
  states_.resize(blocks);
  bool is_proven = true;
  for (int idle_phases = 0; is_proven;) {
    state.progress->begin_part(blocks);
    suspended_blocks_ = 0;
    has_changed_memory_ = false;
    // No barrier orders a read through the read-only cache.
    is_proven = run_waves(0) == blocks && std::ranges::none_of(cached_regions_, [&](uint32_t region) {
                  return originals_.contains(region);
                });
    if (suspended_blocks_ == 0) break;
    idle_phases = has_changed_memory_ ? 0 : idle_phases + 1;
    is_proven = is_proven && suspended_blocks_ == blocks &&
                idle_phases < kMostIdlePhases / static_cast<int64_t>(blocks);
    state.table.order_all();
  }
  if (!is_proven) {
    for (auto& [region, original] : originals_) {
      std::ranges::copy(original.bytes, state.global[region].bytes().begin());
      state.global[region].shadow = std::move(original.shadow);
    }
    state.table.begin(*state.launch, state.launch->program->has_a_fence);
  }
  originals_.clear();
  cached_regions_.clear();
  states_.clear();
  return is_proven;
}

}  // namespace pixelrace::emu
