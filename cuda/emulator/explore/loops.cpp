// Tells a loop that only waits, or can never end, from one that is getting on.
#include "cuda/emulator/explore/thread_executor.hpp"

namespace pixelrace::emu {
namespace {

/// A polling loop that never repeats a state, as one that counts its tries, yields after this many
/// iterations.
constexpr uint32_t kIterationsBeforeYield = 32;
/// Shorter loops are not worth watching.
constexpr uint32_t kIterationsBeforeWatching = 64;

}  // namespace

/// This is Brent's cycle detection: it compares with the registers of an iteration whose number is a power of
/// two.
bool ThreadExecutor::ends_iteration(Thread& thread, const Instruction& branch) {
  auto& loop = thread.loop;
  const std::span registers(thread.registers, launch().program->registers);
  bool is_disturbed = false;
  for (uint64_t bits = loop.since < changes_ ? loop.watched : 0; bits != 0 && !is_disturbed; bits &= bits - 1)
    is_disturbed = changed_at_[std::countr_zero(bits)] > loop.since;
  if (!loop.is_idle || is_disturbed) {
    loop.idle_iterations = 0;
    loop.watched = 0;
    loop.since = changes_;
  }
  if ((loop.idle_iterations > 0 && loop.pc == thread.pc && std::ranges::equal(loop.registers, registers)) ||
      (++thread.watch.iterations >= kIterationsBeforeWatching && watch_loop(thread, branch))) {
    put_to_sleep(thread);
    return true;
  }
  if (std::exchange(loop.is_idle, true) && std::has_single_bit(++loop.idle_iterations)) {
    loop.pc = thread.pc;
    loop.registers.assign(registers.begin(), registers.end());
  }
  return std::exchange(loop.polls, false) && ++loop.polling_iterations % kIterationsBeforeYield == 0;
}

bool ThreadExecutor::watch_loop(Thread& thread, const Instruction& branch) {
  const Program& program = *launch().program;
  auto& watch = thread.watch;
  const Loop& loop = program.loops[watch.loop];
  // A thread that has left the loop can only come back by a branch that is not all within it.
  const bool has_stayed = watch.loop != 0 && thread.pc >= loop.first && &branch <= &program.code[loop.last];
  if (has_stayed && branch.loop == watch.loop && !loop.asks_other_threads) {
    const auto repeats = [&](const std::vector<LoopRegister>& slots) {
      return std::ranges::all_of(slots, [&](const LoopRegister& each) {
        return ((thread.registers[each.slot] ^ watch.registers[each.slot]) & each.bits_that_count) == 0;
      });
    };
    if (thread.loop.idle_iterations >= watch.iterations - watch.since && repeats(loop.influences))
      return true;
    watch.is_stuck = watch.is_stuck || (!loop.exchanges_values && !watch.has_changed_locals &&
                                        watch.changes == changes_ && repeats(loop.influences));
    const auto fail = [&](const char* why, const char* hint) {
      const int line = program.code[loop.first].line;
      throw KernelError(Verdict::kHang,
                        {{Remark::Kind::kError, line,
                          launch().name_of_thread(thread.id()) + " loops here for ever: " + why},
                         {Remark::Kind::kHint, line, hint}});
    };
    if (!(loop.reads_memory && watch.is_unsteady) && repeats(loop.deciders))
      fail("what decides whether the loop ends has come round to the same values", kHintForAnEndlessLoop);
    if (loop.step_and_end &&
        steps_over_its_end(loop, thread.registers[loop.deciders[0].slot],
                           value(thread, loop.step_and_end->first), value(thread, loop.step_and_end->second)))
      fail("its counter steps over the value at which it would end", "Compare with < or >, and not with !=");
  }
  if (!has_stayed || std::has_single_bit(watch.iterations)) {
    watch.loop = branch.loop;
    watch.since = watch.iterations;
    watch.is_unsteady = watch.has_changed_locals = watch.is_stuck = false;
    watch.changes = changes_;
    watch.registers.assign(thread.registers, thread.registers + program.registers);
  }
  return false;
}

bool ThreadExecutor::only_waits(Block& block) {
  auto& idle = block.idle_barriers;
  if (std::exchange(idle.changes, changes_) != changes_) idle.count = 0;
  if (++idle.count < kIterationsBeforeWatching) return false;
  const auto is_stuck = [&](const Thread& thread) {
    return thread.state == Thread::State::kDone ||
           (thread.watch.is_stuck && thread.watch.changes == changes_);
  };
  if (std::ranges::all_of(block.threads, is_stuck)) return true;
  uint64_t sum = 0;
  for (const Thread& thread : block.threads)
    sum += thread.state == Thread::State::kDone ? 0 : hash_of_state(thread);
  if (idle.count > kIterationsBeforeWatching && sum == idle.hash) return true;
  if (std::has_single_bit(idle.count)) idle.hash = sum;
  return false;
}

void ThreadExecutor::put_to_sleep(Thread& thread) {
  thread.state = Thread::State::kAsleep;
  thread.watch.iterations = thread.watch.loop = 0;
  thread.watch.is_stuck = false;
  sleepers_.push_back(&thread);
}

uint64_t ThreadExecutor::hash_of_state(const Thread& thread) {
  const Program& program = *launch().program;
  uint64_t own = mixed(uint64_t{thread.id()} << 32 | thread.pc);
  for (const Word word : std::span(thread.registers, program.registers)) own = mixed(own, word);
  for (size_t at = 0; at < program.local_bytes; at += sizeof(Word))
    own = mixed(own, read_bytes(thread.memory.local + at, sizeof(Word)));
  work += program.registers + program.local_bytes / sizeof(Word);
  return own;
}

}  // namespace pixelrace::emu
