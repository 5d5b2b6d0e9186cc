// Where a BlockExecutor's lanes wait for each other.
#include "cuda/emulator/blocks/block_executor.hpp"
#include "cuda/emulator/ptx/passes/draft.hpp"

namespace pixelrace::emu {

[[gnu::noinline]] void BlockExecutor::note_detour(const Warp& warp, const Instruction& branch,
                                                  LaneMask lanes) {
  const auto known = std::ranges::find(detours_, &branch, &Detour::branch);
  (known != detours_.end() ? *known : detours_.emplace_back(Detour{&branch})).lanes[warp.index] |= lanes;
}

/// A thread may return before a barrier, but may not step round it and go on.
void BlockExecutor::require_no_detour(const Instruction& barrier) {
  for (const auto& [branch, lanes] : detours_) {
    if (std::ranges::none_of(
            warps_, [&, &taken = lanes](const Warp& warp) { return (taken[warp.index] & ~warp.alive) != 0; }))
      continue;
    const auto [verdict, is_new] = rejoins_.try_emplace({branch, &barrier});
    if (is_new) verdict->second = rejoins_after(program_, *branch, barrier);
    if (verdict->second && !state_.known.has_a_barrier_mismatch) throw Unproven();
  }
  detours_.clear();
}

bool BlockExecutor::pass_barrier() {
  const Instruction* barrier = nullptr;
  Word number = 0, votes = 0, present = 0;
  bool are_votes_tainted = false;
  for (Warp& warp : warps_) {
    for (const LaneGroup& group : warp.live_groups()) {
      const Instruction& in = program_.code[group.pc];
      if (group.wait != Wait::kBarrier) throw Unproven();
      const Word* numbers = warp.source(in.b);
      if (barrier == nullptr) {
        barrier = &in;
        number = static_cast<uint32_t>(numbers[std::countr_zero(group.lanes)]);
      }
      bool matches = barriers_match(program_, *barrier, in);
      for_each_lane(in.b >= kConstant ? 1 : group.lanes,
                    [&](int lane) { matches = matches && static_cast<uint32_t>(numbers[lane]) == number; });
      if (number >= kBarriers || (!matches && !state_.known.has_a_barrier_mismatch)) throw Unproven();
      present += std::popcount(group.lanes);
      if (in.type != kPredicate) continue;
      votes += std::popcount(group.lanes & true_lanes(warp.source(in.a)));
      are_votes_tainted = are_votes_tainted || tainted_lanes(warp, in.a, group.lanes, 1) != 0;
    }
  }
  if (barrier == nullptr) return false;
  if (are_votes_tainted || (is_leaving_ && has_accessed_)) throw Unproven();
  is_leaving_ = has_accessed_ = false;
  result_->has_absent_threads = result_->has_absent_threads || present < state_.launch->block_threads();
  require_no_detour(*barrier);
  filter_.pass_barrier();
  log_.add_event(*barrier, 0, 0);
  for (Warp& warp : warps_) {
    for (LaneGroup& group : warp.live_groups()) {
      const Instruction& in = program_.code[group.pc++];
      group.wait = Wait::kNone;
      if (in.type != kPredicate) continue;
      for_each_lane(group.lanes, [&](int lane) {
        warp.registers[in.d][lane] = votes;
        warp.registers[in.e][lane] = present;
      });
      set_written(warp, in.d, group.lanes);
      set_written(warp, in.e, group.lanes);
    }
  }
  return true;
}

bool BlockExecutor::pass_at_once(Warp& warp, const Instruction& in) {
  const bool is_a_vote = in.primitive > WarpPrimitive::kIndex;
  if (in.primitive > WarpPrimitive::kBallot || is_tainted(warp, in.b) || is_tainted(warp, in.c) ||
      (is_a_vote && is_tainted(warp, in.a)))
    return false;
  const Word *b = warp.source(in.b), *c = warp.source(in.c), *members = warp.source(in.members);
  std::array<int, kLanes> sources;
  Word unusual = 0;
  LaneMask votes = 0;
  widely_vectorised([&, kind = in.primitive] {
    Word found = 0;
    for (int lane = 0; lane < kLanes; ++lane) found |= ~members[lane] | (c[lane] ^ c[0]);
    unusual = found;
    if (is_a_vote) votes = true_lanes(warp.source(in.a));
    for (int lane = 0; lane < kLanes && !is_a_vote; ++lane)
      sources[lane] = source_of_shuffle(kind, lane, b[lane], c[lane]);
  });
  if (static_cast<uint32_t>(unusual) != 0 || has_a_bad_width(in, c[0])) return false;
  if (in.primitive == WarpPrimitive::kSync) {
    filter_.sync_warp(warp.index, kAllLanes);
    log_.add_event(in, first_thread_of(warp), kAllLanes);
    return true;
  }
  if (is_a_vote) {
    warp.registers[in.d].fill(result_of_vote(in.primitive, votes, kAllLanes));
    set_written(warp, in.d, kAllLanes);
    return true;
  }
  const auto shuffled = [&](const Word* row) {
    LaneRow moved;
    for (int lane = 0; lane < kLanes; ++lane) moved[lane] = row[sources[lane] >= 0 ? sources[lane] : lane];
    return moved;
  };
  if (is_tainted(warp, in.a)) {
    set_unwritten(warp, in.d, shuffled(unwritten(warp, in.a)).data(), kAllLanes);
  } else {
    set_written(warp, in.d, kAllLanes);
  }
  warp.registers[in.d] = shuffled(warp.source(in.a));
  for (int lane = 0; lane < kLanes; ++lane) warp.registers[in.e][lane] = sources[lane] >= 0 ? 1 : 0;
  set_written(warp, in.e, kAllLanes);
  return true;
}

[[gnu::noinline]] bool BlockExecutor::pass_warp_primitives(Warp& warp) {
  return warp.pass_warp_primitives(
      first_thread_of(warp), [&](const WarpOperands& operands, LaneMask participants) {
        const LaneOperands& first = operands[std::countr_zero(participants)];
        const LaneMask launched = first_lanes(state_.launch->block_threads() - warp.index * kLanes);
        result_->has_absent_threads |= (first.members & launched & ~warp.alive) != 0;
        if (first.instruction->primitive != WarpPrimitive::kSync)
          return spread_across(warp, operands, participants);
        filter_.sync_warp(warp.index, first.members);
        log_.add_event(*first.instruction, first_thread_of(warp), first.members);
      });
}

}  // namespace pixelrace::emu
