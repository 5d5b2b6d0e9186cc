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
    use(thread, UnwrittenValues::Use::kMask, used);
  if (in.op == Op::kBarrier || in.primitive == WarpPrimitive::kSync) {
    note(thread, in.op == Op::kBarrier ? Event::Kind::kBarrier : Event::Kind::kWarpSync, in);
    memory_.land_all([&](const Write& write) { return write.epoch.thread == thread.id(); });
  }
  if (in.op == Op::kBarrier) {
    if (static_cast<uint32_t>(value(thread, in.b)) >= kBarriers)
      throw KernelError(Verdict::kFault, in.line,
                        fmt::format("{} waits at a barrier whose number is not below {}",
                                    launch().name_of_thread(thread.id()), kBarriers),
                        Cause::kSynchronisation);
    thread.state = State::kAtBarrier;
    if (in.c != kZeroSlot) return gather_warp(block, place / kLanes);
    ++block.at_barrier;
    return pass_barrier(block);
  }
  if ((value(thread, in.members) >> place % kLanes & 1) == 0) refuse_absent_lane(launch(), in, thread.id());
  if (has_a_bad_width(in, value(thread, in.c)))
    throw KernelError(
        Verdict::kFault, in.line,
        launch().name_of_thread(thread.id()) + " gives a shuffle a width that is not a power of two up to 32",
        Cause::kSynchronisation);
  thread.state = State::kAtWarpPrimitive;
  block.waiting_lanes[place / kLanes] |= 1U << place % kLanes;
  pass_warp_primitive(block, place);
}

void ThreadExecutor::pass_barrier(Block& block) {
  if (block.at_barrier == 0 || block.at_barrier < block.alive) return;
  const Thread& first = *std::ranges::find(block.threads, State::kAtBarrier, &Thread::state);
  const Instruction& barrier = next_of(first);
  ThreadClocks joined;
  std::vector<Thread*> present;
  present.reserve(block.alive);
  for (Thread& thread : block.threads) {
    thread.clocks.join_into(joined);
    if (thread.state == State::kDone) {
      for_each_check([&](auto& check) { check.on_absent_thread(thread.id(), *launch().program, barrier); });
      miss_barrier(thread, first);
    } else {
      require_same_barrier(first, *present.emplace_back(&thread));
    }
  }
  const Epoch at = first.clocks.now;
  joined.acquired.raise(VectorClock::Kind::kBlock, at.block, at.phase + 1);
  memory_.land_all([&](const Write& write) { return write.epoch.block == at.block; });
  leave_barrier(present, joined);
  block.at_barrier = 0;
  const bool waits = only_waits(block);
  for (Thread* thread : present) {
    ++thread->clocks.now.phase;
    if (waits) thread->loop.watched = ~uint64_t{0};
    waits ? put_to_sleep(*thread) : wake(*thread);
  }
}

void ThreadExecutor::require_same_barrier(const Thread& one, const Thread& other) {
  const Instruction &barrier = next_of(one), &in = next_of(other);
  if (barriers_match(*launch().program, barrier, in) &&
      static_cast<uint32_t>(value(one, barrier.b) ^ value(other, in.b)) == 0)
    return;
  blamed_threads = {one.id(), other.id()};
  mismatch(deadlock_of(launch(), {one.id(), &barrier}, {other.id(), &in}));
}

void ThreadExecutor::leave_barrier(std::span<Thread* const> threads, ThreadClocks joined) {
  joined.past_barrier = joined.pending_acquire.device;
  Word votes = 0;
  Unwritten missing_votes;
  for (const Thread* thread : threads) {
    const Slot vote = next_of(*thread).a;
    votes += value(*thread, vote) & 1;
    if ((unwritten(*thread, vote).bits & 1) != 0) missing_votes = {~Word{0}, unwritten(*thread, vote).origin};
  }
  for (Thread* thread : threads) {
    set_register(*thread, next_of(*thread).d, votes, missing_votes);
    set_register(*thread, next_of(*thread).e, threads.size());
    thread->clocks.leave_with(joined);
    thread->detours = {};
    ++thread->pc;
  }
}

/// A warp arrives once all its living lanes have, and then counts as 32 threads.
void ThreadExecutor::gather_warp(Block& block, uint32_t warp) {
  std::vector<Thread*> lanes;
  for_each_lane(block.alive_lanes[warp],
                [&](int lane) { lanes.push_back(&block.threads[warp * kLanes + lane]); });
  const auto is_there = [&](const Thread* lane) {
    return lane->state == State::kAtBarrier && next_of(*lane).c != kZeroSlot;
  };
  if (lanes.empty() || !std::ranges::all_of(lanes, is_there)) return;
  const Instruction& in = next_of(*lanes[0]);
  const auto number = static_cast<uint32_t>(value(*lanes[0], in.b)),
             wanted = static_cast<uint32_t>(value(*lanes[0], in.c));
  if (wanted == 0 || wanted % kLanes != 0)
    throw KernelError(
        Verdict::kFault, in.line,
        fmt::format("{} gives a barrier {} as its count of threads, which must be a multiple of 32",
                    launch().name_of_thread(lanes[0]->id()), wanted),
        Cause::kSynchronisation);
  Block::Gathering& gathering = block.gatherings[number];
  for (Thread* lane : lanes) {
    require_same_barrier(*lanes[0], *lane);
    lane->clocks.arrive_into(gathering.joined);
  }
  for (Thread* lane : lanes) {
    if (!next_of(*lane).only_arrives) {
      gathering.waiting.push_back(lane);
      continue;
    }
    ++lane->pc;
    wake(*lane);
  }
  if ((gathering.threads += kLanes) < wanted) return;
  leave_barrier(gathering.waiting, gathering.joined);
  for (Thread* thread : gathering.waiting) wake(*thread);
  block.gatherings.erase(number);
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
    ThreadClocks joined;
    for_each_lane(own.members & first_lanes(block.threads.size() - size_t{warp} * kLanes), [&](int lane) {
      ThreadClocks& clocks = lanes[lane].clocks;
      clocks.arrive_into(joined);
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
  given_back_ += lesser(thread.work, share_);
  block.alive_lanes[warp] &= ~(1U << place % kLanes);
  for_each_lane(block.waiting_lanes[warp], [&](int lane) {
    if (block.threads[warp * kLanes + lane].state == State::kAtWarpPrimitive)
      pass_warp_primitive(block, warp * kLanes + lane);
  });
  if (block.alive_lanes[warp] != 0 &&
      block.threads[warp * kLanes + std::countr_zero(block.alive_lanes[warp])].state == State::kAtBarrier)
    gather_warp(block, warp);
  pass_barrier(block);
  if (block.alive > 0) return;
  const uint32_t index = thread.clocks.now.block;
  memory_.land_all(
      [&](const Write& write) { return write.access.space == Space::kShared && write.epoch.block == index; });
  for_each_check([&](auto& check) { check.on_block_end(block.buffer); });
  spare_blocks_.push_back(std::move(blocks_.extract(index).mapped()));
  --blocks_left_;
}

void ThreadExecutor::report_deadlock() {
  if (!sleepers_.empty()) {
    const Thread& sleeper = **std::ranges::min_element(sleepers_, {}, &Thread::id);
    blamed_threads = {sleeper.id()};
    const bool reads = sleeper.loop.polling_iterations > 0, is_full = reads && blocks_.size() < blocks_left_;
    const int line = next_line(sleeper);
    if (const Word workspace = launch().grid_workspace;
        workspace != 0 && std::count(sleeper.registers, sleeper.registers + launch().program->registers,
                                     workspace + kGridCountOffset) > 0)
      throw KernelError(Verdict::kHang,
                        {{Remark::Kind::kError, line,
                          launch().name_of_thread(sleeper.id()) + " waits here for a block that never comes"},
                         {Remark::Kind::kHint, line, "All threads of the grid must reach each grid.sync()"}});
    const std::string why =
        is_full ? fmt::format(
                      " waits in this loop for blocks that cannot start: no card holds "
                      "more than {} such blocks at once",
                      fmt::group_digits(most_resident_blocks_))
        : reads ? " waits in this loop for a change that no thread will make"
                : " loops here for ever: nothing that decides whether the loop ends will change";
    throw KernelError(
        Verdict::kHang,
        {{Remark::Kind::kError, line, launch().name_of_thread(sleeper.id()) + why},
         {Remark::Kind::kHint, line,
          is_full ? "Blocks must not wait for each other. End the kernel there, and go on in a second launch"
          : reads ? "See that some thread sets the flag or releases the lock on every path"
                  : kHintForAnEndlessLoop}});
  }
  std::vector<Waiter> waiters;
  for (const Thread& thread : blocks_.begin()->second->threads) {
    if (thread.state != State::kDone) waiters.push_back({thread.id(), &next_of(thread)});
  }
  const auto other =
      std::ranges::find_if(waiters, [&](const Waiter& waiter) { return waiter.at != waiters[0].at; });
  const Waiter& second = other == waiters.end() ? waiters.back() : *other;
  blamed_threads = {static_cast<uint32_t>(waiters[0].thread), static_cast<uint32_t>(second.thread)};
  throw deadlock_of(launch(), waiters[0], second);
}

}  // namespace pixelrace::emu
