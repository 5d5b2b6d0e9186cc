// Where a ThreadExecutor's threads wait for each other: barriers, warp primitives, and the ends of blocks.
#include <algorithm>

#include "cuda/emulator/explore/thread_executor.hpp"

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
  if (in.op == Op::kBarrier || in.primitive == WarpPrimitive::kSync) {
    note(thread, in.op == Op::kBarrier ? Event::Kind::kBarrier : Event::Kind::kWarpSync, in);
    memory_.land_all([&](const Write& write) { return write.epoch.thread == thread.id(); });
  }
  if (in.op == Op::kBarrier) {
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
  for (const Thread& thread : block.threads) {
    thread.clocks.join_into(joined);
    if (thread.state == State::kDone) {
      for_each_check([&](auto& check) { check.on_absent_thread(thread.id(), barrier); });
      continue;
    }
    const Instruction& in = next_of(thread);
    if (in.line != barrier.line || value(thread, in.b) != value(first, barrier.b)) {
      blamed_threads = {first.id(), thread.id()};
      report_deadlock_of(launch(), {first.id(), &barrier}, {thread.id(), &in});
    }
    votes += value(thread, in.a) & 1;
  }
  const Epoch at = first.clocks.now;
  joined.acquired.raise(VectorClock::Kind::kBlock, at.block, at.phase + 1);
  memory_.land_all([&](const Write& write) { return write.epoch.block == at.block; });
  for (Thread& thread : block.threads) {
    if (thread.state == State::kDone) continue;
    const Instruction& in = next_of(thread);
    thread.registers[in.d] = votes;
    thread.registers[in.e] = block.at_barrier;
    thread.clocks.leave_with(joined);
    ++thread.clocks.now.phase;
    ++thread.pc;
    wake(thread);
  }
  block.at_barrier = 0;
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
      for_each_check([&](auto& check) { check.on_absent_thread(lanes[lane].id(), next_of(caller)); });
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
  for_each_lane(participants, [&](int lane) {
    Thread& thread = lanes[lane];
    thread.registers[operands[lane].instruction->d] = operands[lane].d;
    thread.registers[operands[lane].instruction->e] = operands[lane].e;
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
    lanes[lane].registers[next_of(lanes[lane]).d] = active;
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
    throw KernelError(Verdict::kHang, next_line(sleeper),
                      launch().name_of_thread(sleeper.id()) +
                          (sleeper.loop.watched != 0
                               ? " waits in this loop for a change that no thread will make"
                               : " loops here for ever: nothing in the loop changes, or is read afresh"));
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
