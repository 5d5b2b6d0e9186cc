// Where a ThreadExecutor's threads wait for each other: barriers, warp primitives, and the ends of blocks.
#include <fmt/format.h>
#include <algorithm>

#include "cuda/emulator/explore/thread_executor.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {
namespace {

using State = ThreadExecutor::Thread::State;

uint32_t place_in_block(const ThreadExecutor::Thread& thread) {
  return static_cast<uint32_t>(&thread - thread.block->threads.data());
}

}  // namespace

void ThreadExecutor::wake(Thread& thread) {
  thread.state = State::kReady;
  woken.push_back(&thread);
}

void ThreadExecutor::arrive(Thread& thread, const Instruction& in) {
  Block& block = *thread.block;
  const uint32_t place = place_in_block(thread);
  thread.loop.is_idle = false;
  if (const Unwritten used = unwritten(thread, in.op == Op::kBarrier ? in.b : in.members);
      static_cast<uint32_t>(used.bits) != 0)
    use(thread, in, UnwrittenValues::Use::kMask, used);
  if (in.op == Op::kBarrier || in.primitive == WarpPrimitive::kSync) {
    note(thread, in.op == Op::kBarrier ? Event::Kind::kBarrier : Event::Kind::kWarpSync, in);
    memory_.land_all([&](const Write& write) { return write.epoch.thread == thread.id(); });
  }
  if (in.op == Op::kBarrier) {
    if (static_cast<uint32_t>(value(thread, in.b)) >= kBarriers)
      throw KernelError(Verdict::kFault, in.line,
                        fmt::format("{} waits at a barrier whose number is not below {}",
                                    launch().name_of_thread(thread.id()), kBarriers));
    thread.state = State::kAtBarrier;
    ++block.at_barrier;
    return pass_barrier(block);
  }
  if ((value(thread, in.members) >> place % kLanes & 1) == 0) refuse_absent_lane(launch(), in, thread.id());
  thread.state = State::kAtWarpPrimitive;
  block.waiting_lanes[place / kLanes] |= 1U << place % kLanes;
  pass_warp_primitive(block, place);
}

void ThreadExecutor::pass_barrier(Block& block) {
  if (block.at_barrier == 0 || block.at_barrier < block.alive) return;
  const Thread& first = *std::ranges::find(block.threads, State::kAtBarrier, &Thread::state);
  const Instruction& barrier = next_of(first);
  ThreadClocks joined;
  Word votes = 0;
  Unwritten missing_votes;
  for (const Thread& thread : block.threads) {
    thread.clocks.join_into(joined);
    if (thread.state == State::kDone) {
      for_each_check([&](auto& check) { check.on_absent_thread(thread.id(), *launch().program, barrier); });
      continue;
    }
    const Instruction& in = next_of(thread);
    if (!barriers_match(*launch().program, barrier, in) ||
        static_cast<uint32_t>(value(thread, in.b) ^ value(first, barrier.b)) != 0) {
      blamed_threads = {first.id(), thread.id()};
      report_deadlock_of(launch(), {first.id(), &barrier}, {thread.id(), &in});
    }
    votes += value(thread, in.a) & 1;
    if (const Unwritten vote = unwritten(thread, in.a); (vote.bits & 1) != 0)
      missing_votes = {~Word{0}, vote.origin};
  }
  const Epoch at = first.clocks.now;
  joined.acquired.raise(VectorClock::Kind::kBlock, at.block, at.phase + 1);
  joined.past_barrier = joined.pending_acquire.device;
  memory_.land_all([&](const Write& write) { return write.epoch.block == at.block; });
  for (Thread& thread : block.threads) {
    if (thread.state == State::kDone) continue;
    const Instruction& in = next_of(thread);
    set_register(thread, in.d, votes, missing_votes);
    set_register(thread, in.e, block.at_barrier);
    thread.clocks.leave_with(joined);
    ++thread.clocks.now.phase;
    ++thread.pc;
  }
  block.at_barrier = 0;
  const bool waits = only_waits(block);
  for (Thread& thread : block.threads) {
    if (thread.state == State::kDone) continue;
    if (waits) thread.loop.watched = ~uint64_t{0};
    waits ? put_to_sleep(thread) : wake(thread);
  }
}

void ThreadExecutor::pass_warp_primitive(Block& block, uint32_t thread_in_block) {
  const uint32_t warp = thread_in_block / kLanes;
  Thread* lanes = &block.threads[size_t{warp} * kLanes];
  const Thread& caller = block.threads[thread_in_block];
  LaneMask& waiting = block.waiting_lanes[warp];
  if ((value(caller, next_of(caller).members) & block.alive_lanes[warp] & ~waiting) != 0) return;
  WarpOperands operands;
  for_each_lane(waiting, [&](int lane) {
    const Thread& thread = lanes[lane];
    const Instruction& in = next_of(thread);
    operands[lane] = {&in, value(thread, in.a), value(thread, in.b), value(thread, in.c),
                      static_cast<LaneMask>(value(thread, in.members))};
  });
  const LaneMask participants =
      participants_of(static_cast<int>(thread_in_block % kLanes), operands, waiting, block.alive_lanes[warp]);
  if (participants == 0) return;
  run_warp_primitive(operands, participants);
  for_each_lane(operands[thread_in_block % kLanes].members & ~block.alive_lanes[warp], [&](int lane) {
    if (size_t{warp} * kLanes + lane < block.threads.size())
      for_each_check(
          [&](auto& check) { check.on_absent_thread(lanes[lane].id(), *launch().program, next_of(caller)); });
  });
  // Only __syncwarp orders memory. A shuffle or a vote does not.
  if (const LaneOperands& own = operands[thread_in_block % kLanes];
      own.instruction->primitive == WarpPrimitive::kSync) {
    const auto count =
        static_cast<int>(std::min<size_t>(block.threads.size() - size_t{warp} * kLanes, kLanes));
    ThreadClocks joined;
    for_each_lane(own.members & ~LaneMask{0} >> (kLanes - count), [&](int lane) {
      ThreadClocks& clocks = lanes[lane].clocks;
      clocks.join_into(joined);
      joined.acquired.raise(VectorClock::Kind::kThread, clocks.now.thread, clocks.now.time++);
      memory_.land_all([&](const Write& write) { return write.epoch.thread == clocks.now.thread; });
    });
    for_each_lane(participants, [&](int lane) { lanes[lane].clocks.leave_with(joined); });
    work += size_t{30} * std::popcount(participants);
  }
  waiting &= ~participants;
  std::array<Unwritten, kLanes> missing;
  for_each_lane(participants,
                [&](int lane) { missing[lane] = spread_across(lanes, operands, participants, lane); });
  for_each_lane(participants, [&](int lane) {
    Thread& thread = lanes[lane];
    const Instruction& in = *operands[lane].instruction;
    set_register(thread, in.d, operands[lane].d, missing[lane]);
    set_register(thread, in.e, operands[lane].e,
                 in.primitive == WarpPrimitive::kMatchAll ? missing[lane] : Unwritten());
    ++thread.pc;
    wake(thread);
  });
}

/// A GPU may split a warp anywhere. The two ends are tried: the thread alone, and all that are here.
void ThreadExecutor::take_active_mask(Thread& thread, bool is_alone) {
  const uint32_t place = place_in_block(thread), pc = thread.pc;
  Thread* lanes = &thread - place % kLanes;
  LaneMask active = 1U << place % kLanes;
  for_each_lane(is_alone ? 0 : thread.block->alive_lanes[place / kLanes], [&](int lane) {
    if (lanes[lane].state == State::kReady && lanes[lane].pc == pc) active |= 1U << lane;
  });
  is_complete_ = false;
  for_each_lane(active, [&](int lane) {
    set_register(lanes[lane], next_of(lanes[lane]).d, active);
    ++lanes[lane].pc;
  });
}

/// A thread that has ended counts as having arrived wherever others wait.
void ThreadExecutor::retire(Thread& thread) {
  Block& block = *thread.block;
  const uint32_t place = place_in_block(thread), warp = place / kLanes;
  thread.state = State::kDone;
  --live_threads_;
  --block.alive;
  given_back_ += lesser(thread.work, kWorkToGiveBack / problem_.most_threads());
  block.alive_lanes[warp] &= ~(1U << place % kLanes);
  for_each_lane(block.waiting_lanes[warp], [&](int lane) {
    if (block.threads[warp * kLanes + lane].state == State::kAtWarpPrimitive)
      pass_warp_primitive(block, warp * kLanes + lane);
  });
  pass_barrier(block);
  if (block.alive > 0) return;
  const uint32_t index = thread.clocks.now.block;
  memory_.land_all(
      [&](const Write& write) { return write.access.space == Space::kShared && write.epoch.block == index; });
  for_each_check([&](auto& check) { check.on_block_end(device_.allocations().size() + block.slot); });
  spare_blocks_.push_back(std::move(blocks_.extract(index).mapped()));
  --blocks_left_;
}

void ThreadExecutor::report_deadlock() {
  if (!sleepers_.empty()) {
    const Thread& sleeper = **std::ranges::min_element(sleepers_, {}, &Thread::id);
    blamed_threads = {sleeper.id()};
    const bool reads = sleeper.loop.watched != 0, is_full = reads && blocks_.size() < blocks_left_;
    const int line = next_line(sleeper);
    const std::string why = is_full ? fmt::format(
                                          " waits in this loop for blocks that cannot start: no card holds "
                                          "more than {} such blocks at once",
                                          fmt::group_digits(most_resident_blocks_))
                            : reads ? " waits in this loop for a change that no thread will make"
                                    : " loops here for ever: nothing in the loop changes, or is read afresh";
    throw KernelError(
        Verdict::kHang,
        {{Remark::Kind::kError, line, launch().name_of_thread(sleeper.id()) + why},
         {Remark::Kind::kHint, line,
          is_full ? "Blocks must not wait for each other. End the kernel there, and go on in a second launch"
          : reads ? "See that some thread sets the flag or releases the lock on every path"
                  : "See that each round brings the loop's condition nearer to being false"}});
  }
  std::vector<Waiter> waiters;
  for (const Thread& thread : blocks_.begin()->second->threads) {
    if (thread.state != State::kDone) waiters.push_back({thread.id(), &next_of(thread)});
  }
  const auto other =
      std::ranges::find_if(waiters, [&](const Waiter& waiter) { return waiter.at != waiters[0].at; });
  const Waiter& second = other == waiters.end() ? waiters.back() : *other;
  blamed_threads = {static_cast<uint32_t>(waiters[0].thread), static_cast<uint32_t>(second.thread)};
  report_deadlock_of(launch(), waiters[0], second);
}

}  // namespace pixelrace::emu
