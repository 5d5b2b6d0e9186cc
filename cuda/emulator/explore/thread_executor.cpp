#include "cuda/emulator/explore/thread_executor.hpp"

#include <fmt/format.h>

#include "cuda/emulator/device/heap.hpp"

namespace pixelrace::emu {
namespace {

using State = ThreadExecutor::Thread::State;

constexpr uint64_t kWorkOfATurn = 10;
/// A byte of shared or local memory may need its unwritten bits and their origin.
constexpr size_t kBytesOfShadow = 4;
constexpr size_t kMostLiveBytes = size_t{2} << 30;

}  // namespace

void ThreadExecutor::begin_launch(const Launch& launch, size_t index) {
  running_ = &launch;
  launch_ = index;
  for_each_check([&](auto& check) { check.on_launch(launch_); });
  sync_variables_.clear();
  memory_.forget_history();
  for (auto& [number, block] : blocks_) spare_blocks_.push_back(std::move(block));
  blocks_.clear();
  woken.clear();
  sleepers_.clear();
  assignments.clear();
  device_.fill_constants(launch, constants_);
  blocks_left_ = launch.grid.count();
  most_resident_blocks_ = launch.most_resident_blocks();
  has_block_started_.assign(blocks_left_, false);
  live_threads_ = 0;
}

std::span<ThreadExecutor::Thread> ThreadExecutor::threads_of(uint64_t index) {
  if (has_block_started_[index]) {
    const auto found = blocks_.find(index);
    return found == blocks_.end() ? std::span<Thread>() : found->second->threads;
  }
  has_block_started_[index] = true;
  const Program& program = *launch().program;
  const uint32_t count = launch().block_threads();
  const size_t block_bytes = count * (sizeof(Thread) + program.registers * sizeof(Word)) +
                             (count * program.local_bytes + launch().shared_bytes()) * (1 + kBytesOfShadow);
  if (blocks_.size() * block_bytes > kMostLiveBytes)
    throw KernelError(Verdict::kInconclusive,
                      {{Remark::Kind::kError, 0, "more blocks wait for each other than the checker can hold"},
                       {Remark::Kind::kHint, 0, "Try a smaller grid"}});
  if (spare_blocks_.empty())
    spare_blocks_.emplace_back(std::make_unique<Block>())->buffer = 2 * blocks_.size() + 1;
  Block& block = *(blocks_[index] = std::move(spare_blocks_.back()));
  spare_blocks_.pop_back();
  block.threads.clear();
  block.threads.resize(count);
  block.registers.assign(count * program.registers, 0);
  block.local.assign(count * program.local_bytes, 0);
  block.local_shadow.mark_written(0, block.local.size());
  block.shared.assign(launch().shared_bytes(), rules_.garbage);
  block.shared_shadow = UnwrittenBytes(block.shared.size());
  block.idle_barriers = {};
  block.gatherings.clear();

  block.alive = count;
  block.at_barrier = 0;
  block.alive_lanes = block.waiting_lanes = {};
  for (uint32_t i = 0; i < count; ++i) {
    Thread& thread = block.threads[i];
    thread.block = &block;
    thread.registers = block.registers.data() + i * program.registers;
    thread.memory = {&launch(), device_.allocations(), block.shared.data(),
                     block.local.data() + i * program.local_bytes, host_};
    thread.clocks.now = {static_cast<uint32_t>(index * count + i), static_cast<uint32_t>(index)};
    for (const Special& special : program.specials) {
      if (special.slot < kConstant) thread.registers[special.slot] = launch().value_of(special, index, i);
    }
    block.alive_lanes[i / kLanes] |= 1U << i % kLanes;
  }
  live_threads_ += count;
  work += block_bytes / kBytesForOneWork;
  return block.threads;
}

ThreadExecutor::Thread* ThreadExecutor::thread(uint32_t id) {
  if (id >= launch().threads()) return nullptr;
  const std::span<Thread> threads = threads_of(id / launch().block_threads());
  return threads.empty() ? nullptr : &threads[id % launch().block_threads()];
}

ThreadExecutor::Halt ThreadExecutor::run(Thread& thread, RunMode mode) {
  if (thread.state == State::kAsleep) {
    std::erase(sleepers_, &thread);
    thread.state = State::kReady;
  }
  if (thread.state != State::kReady) return thread.state == State::kDone ? Halt::kDone : Halt::kWaiting;
  thread.memory.global = device_.allocations();  // another thread may have called malloc
  try {
    charge(thread, kWorkOfATurn);
    return interpret(thread, mode);
  } catch (const KernelError& error) {
    if (survives(thread, error)) {
      end_step(thread);
      retire(thread);
      return Halt::kDone;
    }
    if (blamed_threads.empty()) blamed_threads = {thread.id()};
    if (thread.state != State::kDone) end_step(thread);
    throw;
  }
}

void ThreadExecutor::report_overrun(const Thread& thread) const {
  const int line = next_line(thread);
  throw KernelError(
      Verdict::kInconclusive,
      {{Remark::Kind::kError, line,
        launch().name_of_thread(thread.id()) + " was still running here when the budget of steps ran out"},
       {Remark::Kind::kHint, line,
        thread.work <= kWorkOfAThread && blocks_left_ < launch().grid.count()
            ? "Other blocks had ended, so the launch may only be too long to check. Try a smaller one"
            : "Try a smaller input. If that runs out too, see whether this loop can end"}});
}

bool ThreadExecutor::may_execute(Thread& thread, RunMode& mode, const Instruction& in, Visibility visibility,
                                 bool is_conflicting) {
  auto& step = thread.step;
  const bool starts_anew = in.line != step.line || in.op == Op::kActiveMask ||
                           (visibility == Visibility::kRead && step.has_touched) ||
                           (visibility == Visibility::kWrite && step.has_read);
  if (step.has_begun && starts_anew) {
    end_step(thread);
    if (mode.takes_one_step) return false;
  }
  if (is_conflicting && conflicting_threads != nullptr) (*conflicting_threads)[thread.id()] = true;
  if (mode.pauses && is_conflicting && !step.is_granted) {
    if (!std::exchange(mode.is_granted, false)) return false;
    step.is_granted = true;
  }
  step.has_begun = true;
  step.line = in.line;
  step.has_read = step.has_read || visibility == Visibility::kRead;
  step.has_touched = step.has_touched || visibility >= Visibility::kRead;
  return true;
}

void ThreadExecutor::end_step(Thread& thread) {
  thread.step.move.thread = thread.id();
  if (log != nullptr) append(*log, thread.step.move);
  thread.step = {};
}

ThreadExecutor::Halt ThreadExecutor::interpret(Thread& thread, RunMode& mode) {
  const std::vector<Instruction>& code = launch().program->code;
  uint8_t* reached_here = reached[launch_].data();
  while (true) {
    const Instruction* next = &code[thread.pc];
    reached_here[thread.pc] = 1;
    for (; next->op == Op::kCompute && !thread.unwritten.empty(); ++next) {
      const Loaded a{value(thread, next->a), unwritten(thread, next->a)};
      set_register(thread, next->d, computed(*next, a.value, value(thread, next->b), value(thread, next->c)),
                   spread(thread, *next, a));
    }
    for (; next->op == Op::kCompute; ++next)
      thread.registers[next->d] =
          computed(*next, value(thread, next->a), value(thread, next->b), value(thread, next->c));
    const Instruction& in = *next;
    const uint32_t from = std::exchange(thread.pc, static_cast<uint32_t>(next - code.data()));
    charge(thread, thread.pc - from + 1);
    switch (in.op) {
      case Op::kLoad:
      case Op::kStore:
      case Op::kAtomic:
        if (!access_memory(thread, mode, in))
          return thread.state == State::kDone ? Halt::kDone : Halt::kPaused;
        break;
      case Op::kBranch: {
        if (in.a != kZeroSlot && !may_execute(thread, mode, in, Visibility::kPrivate, false))
          return Halt::kPaused;
        if (const Unwritten used = unwritten(thread, in.a);
            (used.bits & 1) != 0 && !use(thread, UnwrittenValues::Use::kBranch, used))
          return Halt::kDone;
        if (((value(thread, in.a) & 1) != 0) != in.when) break;
        if (in.is_call()) thread.watch.loop = 0;
        if (in.skips_a_barrier && thread.detours[0] != &in) thread.detours = {&in, thread.detours[0]};
        if (std::exchange(thread.pc, in.target) < in.target || in.is_call()) continue;
        end_step(thread);
        if (ends_iteration(thread, in) || mode.takes_one_step)
          return thread.state == State::kReady ? Halt::kPaused : Halt::kWaiting;
        continue;
      }
      case Op::kJump:
        if (value(thread, in.a) >= code.size()) trap(thread.memory, in, 0, thread.id());
        thread.pc = static_cast<uint32_t>(value(thread, in.a));
        thread.watch.loop = 0;
        continue;
      case Op::kExit:
        end_step(thread);
        retire(thread);
        return Halt::kDone;
      case Op::kFence:
        if (!may_execute(thread, mode, in, Visibility::kRead, holds_stores(thread))) return Halt::kPaused;
        note(thread, Event::Kind::kFence, in);
        fence(thread, in);
        break;
      case Op::kBarrier:
      case Op::kWarpPrimitive:
        if (!may_execute(thread, mode, in, Visibility::kRead, holds_stores(thread))) return Halt::kPaused;
        end_step(thread);
        arrive(thread, in);
        return Halt::kWaiting;
      case Op::kDeclare:
        declare(thread, in);
        break;
      case Op::kWatch:
        if (thread.is_shown)
          assignments[thread.id()][in.target] = {{value(thread, in.a), unwritten(thread, in.a)}, work};
        break;
      case Op::kAllocate:
      case Op::kFree:
        if (!may_execute(thread, mode, in, Visibility::kWrite, true)) return Halt::kPaused;
        if (const Unwritten used = unwritten(thread, in.a); used.bits != 0)
          use(thread, UnwrittenValues::Use::kAddress, used);
        if (in.op == Op::kFree) {
          free_on_the_heap(device_, launch(), in, thread.id(), value(thread, in.a));
        } else {
          set_register(thread, in.d,
                       allocate_on_the_heap(device_, launch(), in, thread.id(), value(thread, in.a)));
        }
        thread.memory.global = device_.allocations();
        thread.loop.is_idle = false;
        break;
      case Op::kActiveMask:
        if (!may_execute(thread, mode, in, Visibility::kRead, true)) return Halt::kPaused;
        take_active_mask(thread, (thread.step.move.staleness = std::exchange(mode.staleness, 0)) > 0);
        continue;
      default:
        if (!may_execute(thread, mode, in, Visibility::kPrivate, rules_.unknown_bytes.conflicting != 0))
          return Halt::kPaused;
        if (in.op == Op::kTrap) trap(thread.memory, in, value(thread, in.a), thread.id());
        print_for(thread, in);
    }
    ++thread.pc;
  }
}

const Instruction& ThreadExecutor::next_visible_instruction(const Thread& thread) const {
  const Instruction* in = &next_of(thread);
  // Code as written also copies its arguments, and declares its variables.
  const auto is_local = [&] {
    return in->is_access() && in->a >= kConstant && near_region_of(value(thread, in->a)) < kFirstSharedRegion;
  };
  while (in->op == Op::kCompute || in->op == Op::kDeclare || in->op == Op::kWatch ||
         (launch().program->is_as_written && is_local()))
    ++in;
  return *in;
}

bool ThreadExecutor::stores_next(const Thread& thread) const {
  const std::span rest = std::span(launch().program->code)
                             .subspan(&next_visible_instruction(thread) - launch().program->code.data());
  const int line = next_line(thread);
  const auto found = std::ranges::find_if(rest, [&](const Instruction& in) {
    return in.op != Op::kCompute && (in.op != Op::kLoad || in.line != line);
  });
  return found->op == Op::kStore && found->line == line;
}

void ThreadExecutor::note(const Thread& thread, Event::Kind kind, const Instruction& in) {
  if (events != nullptr && thread.is_shown) events->push_back({kind, thread.id(), launch_, in.line});
}

uint64_t ThreadExecutor::hash() {
  uint64_t sum = mixed(mixed(memory_.hash(), sync_variables_.hash()), launch_);
  for (const auto& [index, block] : blocks_) {
    for (const Thread& thread : block->threads) {
      if (thread.state != State::kDone)
        sum += mixed(hash_of_state(thread), thread.clocks.hash() + static_cast<int>(thread.state) +
                                                8 * uint64_t{thread.stale_reads});
    }
  }
  return sum;
}

}  // namespace pixelrace::emu
