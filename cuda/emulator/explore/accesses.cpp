// A ThreadExecutor's loads, stores, atomics and fences.
#include <algorithm>

#include "cuda/emulator/explore/thread_executor.hpp"

namespace pixelrace::emu {
namespace {

constexpr uint64_t kWorkOfAnAccess = 8;
constexpr size_t kMostEvents = 20'000;

/// A thread gets this many stale reads that bypass the cache, or a loop of them would have no end of
/// schedules.
constexpr uint8_t kMostStaleStrongReads = 3;

int bucket_of(Word location) { return static_cast<int>(mixed(location >> 3) % 64); }

}  // namespace

Access ThreadExecutor::access_at(const Thread& thread, const Instruction& in, const Segment& segment,
                                 Word address) {
  Block& block = *thread.block;
  Access access{&in, segment.space, address, address, segment.data + (address - segment.start)};
  if (segment.space == Space::kShared) {
    access.location |= (Word{1} << 28 | thread.clocks.now.block) << 32;
    access.shadow = &block.shared_shadow;
    access.offset = access.data - block.shared.data();
  } else if (segment.space == Space::kLocal) {
    access.shadow = &block.local_shadow;
    access.offset = access.data - block.local.data();
  } else {
    access.shadow = &device_.allocations()[segment.region].shadow;
    access.offset = address - segment.start;
  }
  // A stale read is tested on its own value.
  access.only_reads = is_a_reading_atomic(in, value(thread, in.b), value(thread, in.c));
  return access;
}

Word ThreadExecutor::next_address(const Thread& thread) const {
  const Instruction& in = next_of(thread);
  const Word address = in.is_access() ? in.address(value(thread, in.a)) : 0;
  const Segment segment = thread.memory.segment(address);
  const bool is_writable = segment.space == Space::kGlobal || segment.space == Space::kShared;
  return is_writable && segment.allows(in, address) ? address : 0;
}

int ThreadExecutor::max_staleness(const Thread& thread) {
  const Instruction& in = next_of(thread);
  if (in.op != Op::kLoad && in.op != Op::kAtomic) return in.op == Op::kActiveMask ? 1 : 0;
  const Word address = in.address(value(thread, in.a));
  const Segment segment = thread.memory.segment(address);
  return segment.allows(in, address) ? max_staleness(thread, access_at(thread, in, segment, address)) : 0;
}

int ThreadExecutor::max_staleness(const Thread& thread, const Access& access) const {
  const Instruction& in = *access.instruction;
  // A loop that only polls would just go round once more.
  if (in.bypasses_cache() && (in.polls || thread.stale_reads == kMostStaleStrongReads)) return 0;
  return memory_.max_staleness(access, thread.clocks);
}

void ThreadExecutor::access_own_memory(Thread& thread, const Segment& segment, const Access& access) {
  const Instruction& in = *access.instruction;
  Loaded old{read_bytes(access.data, access.bytes())};
  if (in.op == Op::kLoad) {
    old.unwritten = traced(thread, access, access.unwritten());
    set_loaded(thread, in, old);
  }
  if (segment.space == Space::kConstant && thread.is_shown)
    note(thread.memory, thread.id(), Event::Kind::kRead, access, old);
  if (in.op == Op::kLoad) return;
  write_bytes(access.data, value(thread, in.b), access.bytes());
  access.shadow->write(access.offset, unwritten(thread, in.b), access.bytes());
  origins_.note_store(segment, in);
  if (read_bytes(access.data, access.bytes()) == old.value) return;
  thread.loop.is_idle = false;
  thread.watch.is_unsteady = thread.watch.has_changed_locals = true;
}

bool ThreadExecutor::access_memory(Thread& thread, RunMode& mode, const Instruction& in) {
  const Word address = thread.memory.on_device(in.address(value(thread, in.a))), b = value(thread, in.b);
  if (const Unwritten used = unwritten(thread, in.a);
      used.bits != 0 && launch().program->is_as_written &&
      (!in.is_narrow || static_cast<uint32_t>(used.bits) != 0)) {
    if (!may_execute(thread, mode, in, Visibility::kPrivate, false)) return false;
    if (!use(thread, UnwrittenValues::Use::kAddress, used)) return false;
  }
  const Segment segment = thread.memory.segment(address);
  if (!segment.allows(in, address)) {
    if (!may_execute(thread, mode, in, Visibility::kPrivate, false)) return false;
    thread.memory.fault(in, address, thread.id());
  }
  const Access access = access_at(thread, in, segment, address);
  if (segment.space == Space::kLocal || segment.space == Space::kConstant) {
    if (segment.space == Space::kConstant && !may_execute(thread, mode, in, Visibility::kPrivate, false))
      return false;
    if (segment.space == Space::kConstant) touch(thread, access, 0);
    access_own_memory(thread, segment, access);
    return true;
  }

  const ConflictSet::Bytes known =
      conflicts_ != nullptr ? conflicts_->at(launch_, address) : rules_.unknown_bytes;
  const bool is_conflicting = (known.conflicting & access.mask()) != 0, is_store = in.op == Op::kStore;
  const bool may_hold = mode.holds && (is_conflicting || !mode.pauses), holds = is_store && may_hold;
  // No one sees a held store before it lands, so its landing is the choice.
  if (holds && conflicting_threads != nullptr) (*conflicting_threads)[thread.id()] = true;
  if (!may_execute(thread, mode, in, is_store ? Visibility::kWrite : Visibility::kRead,
                   is_conflicting && !holds))
    return false;

  if (is_conflicting) {
    could_be_weaker = could_be_weaker || is_store || access.may_be_stale() || in.within_block ||
                      thread.could_hold_an_atomic;
    thread.could_hold_an_atomic = thread.could_hold_an_atomic || in.ignores_result;
  }
  charge(thread, kWorkOfAnAccess + memory_.held().size() / 4);
  const bool is_shared = segment.space == Space::kShared;
  if (!is_shared) approach(thread, access);
  const uint32_t version = sync_variables_.next_version(access);
  const bool keeps_value =
      is_store && bits_that_count(b, in.type) == memory_.peek(access, thread.clocks.now).value;
  if (!is_shared) touch(thread, access, version);
  if (checks_ != nullptr) {
    const AccessEvent event{access,
                            thread.clocks,
                            thread.memory,
                            is_shared ? thread.block->buffer : size_t{2} * segment.region,
                            is_shared ? thread.block->shared.size() : segment.bytes,
                            access.offset,
                            version,
                            keeps_value};
    for_each_check([&](auto& check) { check.on_access(event); });
  }

  Loaded old{};
  if (!is_store && (read(thread, mode, access, known.may_be_stale, old) || in.op == Op::kLoad)) return true;
  if (is_store && !keeps_value) thread.loop.is_idle = false;
  if (is_shared) origins_.note_store(segment, in);
  write(thread, access, old, version, known.may_be_stale, may_hold);
  return true;
}

bool ThreadExecutor::read(Thread& thread, RunMode& mode, const Access& access, bool keeps_history,
                          Loaded& found) {
  const Instruction& in = *access.instruction;
  const Epoch& now = thread.clocks.now;
  memory_.land_atomics_before(access, now);
  int staleness =
      mode.staleness > 0 ? std::min<int>(std::exchange(mode.staleness, 0), max_staleness(thread, access)) : 0;
  if (staleness > 0 && in.op == Op::kAtomic &&
      !leaves_as_it_is(in, memory_.peek(access, now, staleness).value, value(thread, in.b),
                       value(thread, in.c)))
    staleness = 0;
  if (staleness == 0 && memory_.held().empty() && access.shadow->is_clean_at(access.offset)) {
    found.value = read_bytes(access.data, access.bytes());  // as peek() would, but most reads come this way
  } else {
    found = memory_.peek(access, now, staleness);
    if (found.unwritten.bits != 0) found.unwritten = traced(thread, access, found.unwritten);
  }
  set_loaded(thread, in, found);
  if (thread.is_shown && (in.op == Op::kLoad || staleness > 0))
    note(thread.memory, thread.id(), staleness > 0 ? Event::Kind::kStaleRead : Event::Kind::kRead, access,
         found);
  if (keeps_history) memory_.note_read(access, now, staleness);
  if (staleness > 0) {
    thread.step.move.staleness = static_cast<uint8_t>(staleness);
    thread.stale_reads += in.bypasses_cache() ? 1 : 0;
    // The next read may differ, just as if memory had changed.
    thread.loop.is_idle = false;
    ++changes_;
  }
  thread.loop.watched |= uint64_t{1} << bucket_of(access.location);
  thread.loop.polls = thread.loop.polls || in.bypasses_cache();
  thread.watch.is_unsteady = thread.watch.is_unsteady || in.decides_loop;
  thread.loop.awaits_a_flag =
      thread.loop.awaits_a_flag || (in.decides_loop && in.bypasses_cache() &&
                                    access.space == Space::kGlobal && (access.may_be_stale() || in.polls));
  thread.clocks.has_polled = thread.clocks.has_polled || in.polls || access.only_reads;
  thread.clocks.has_read_an_atomic =
      thread.clocks.has_read_an_atomic || (in.op == Op::kAtomic && !in.ignores_result);
  if (in.op == Op::kAtomic && !in.ignores_result && !in.decides_loop && !access.only_reads)
    thread.clocks.has_a_ticket = thread.clocks.has_emptied_cache || thread.clocks.has_a_ticket;
  if (in.order != Order::kPlain && !in.ignores_result) sync_variables_.acquire(access, thread.clocks);
  return staleness > 0;
}

void ThreadExecutor::write(Thread& thread, const Access& access, const Loaded& old, uint32_t version,
                           bool keeps_history, bool may_hold) {
  const Instruction& in = *access.instruction;
  const bool is_atomic = in.op == Op::kAtomic, is_global = access.space == Space::kGlobal;
  // An atomic's result never shares a register with its operands, so these are still as they were.
  const Word b = value(thread, in.b), c = value(thread, in.c);
  Loaded left = is_atomic ? Loaded{after_atomic(in, access.space, old.value, b, c), spread(thread, in, old)}
                          : Loaded{b, unwritten(thread, in.b)};
  left = {bits_that_count(left.value, in.type),
          {bits_that_count(left.unwritten.bits, in.type), left.unwritten.origin}};
  if (is_global && left.unwritten.bits != 0) {
    left.unwritten.origin = origins_.stored(left.unwritten.origin, {&launch(), &in, thread.id()});
    store_unwritten(in, left.unwritten);
  }
  // To other blocks, an atomic of block scope is a read and a store that may land late.
  const bool is_split = is_atomic && in.within_block && is_global;
  // A replay of a picture's run, which is optimised code, needs each other atomic to happen at once.
  const bool is_deferred = may_hold && in.ignores_result && !is_split && launch().program->is_as_written &&
                           (left.unwritten.bits | old.unwritten.bits) == 0;
  const bool holds = may_hold && (!is_atomic || is_split || is_deferred), changes = left.value != old.value;
  if (thread.is_shown)
    note(thread.memory, thread.id(),
         is_atomic && !is_deferred ? Event::Kind::kAtomic
         : holds                   ? Event::Kind::kHeldWrite
                                   : Event::Kind::kWrite,
         access, left, old);
  if (is_atomic) {
    thread.clocks.has_fenced = false;
    thread.loop.is_idle = thread.loop.is_idle && !changes;
  }
  has_stored = true;
  const Write made{access,
                   left.value,
                   thread.clocks.now,
                   ++thread.writes,
                   version,
                   version > 0 ? thread.clocks.released : ScopedClocks(),
                   keeps_history,
                   is_split,
                   left.unwritten,
                   is_deferred ? std::optional(std::pair(b, c)) : std::nullopt};
  if (!holds) return memory_.land(made);
  thread.step.move.holds = true;
  memory_.hold(made);
  if (!made.is_seen_in_block) return;
  sync_variables_.release(made.access, made.epoch.block, {made.released.block}, made.version);
  if (changes) wake_readers(made.access.location);
}

void ThreadExecutor::landed(const Write& write, bool changed, bool was_held) {
  sync_variables_.release(write.access, write.epoch.block, write.released, write.version);
  // What its own thread reads may have been hidden behind it.
  if (changed || was_held) wake_readers(write.access.location);
  if (was_held && events != nullptr)
    note(global_memory(), write.epoch.thread, Event::Kind::kLanding, write.access,
         {write.value, write.unwritten});
}

void ThreadExecutor::wake_readers(Word location) {
  const int bucket = bucket_of(location);
  changed_at_[bucket] = ++changes_;
  work += sleepers_.size() / 8;
  std::erase_if(sleepers_, [&](Thread* sleeper) {
    const bool wakes = (sleeper->loop.watched >> bucket & 1) != 0;
    if (wakes) wake(*sleeper);
    return wakes;
  });
}

bool ThreadExecutor::holds_stores(const Thread& thread) const {
  return std::ranges::any_of(memory_.held(),
                             [&](const Write& write) { return write.is_visible_to(thread.clocks.now); });
}

void ThreadExecutor::fence(Thread& thread, const Instruction& in) {
  const bool within_block = in.within_block;
  const Epoch& now = thread.clocks.now;
  memory_.land_all([&](const Write& write) {
    return write.is_visible_to(now) && (!within_block || write.access.space == Space::kShared);
  });
  for (Write& write : memory_.held()) {
    if (write.epoch.thread != now.thread) continue;
    write.is_seen_in_block = true;
    wake_readers(write.access.location);
  }
  if (in.is_sequential)
    thread.clocks.acquired.raise(VectorClock::Kind::kFence, within_block ? now.block + 1 : 0,
                                 memory_.landings());
  thread.clocks.fence(within_block);
  thread.loop.polls = true;
  charge(thread, 4 * kWorkOfAnAccess);
  // Joining long clocks takes the checker's time, but is no step of this thread's.
  const uint64_t joining = thread.clocks.acquired.size() / 2;
  work += joining;
  given_back_ += joining;
}

void ThreadExecutor::note(const AddressSpace& memory, uint32_t thread, Event::Kind kind, const Access& access,
                          const Loaded& value, const Loaded& before) {
  if (events == nullptr || events->size() >= kMostEvents) return;
  const Type type = access.instruction->type;
  events->push_back({kind, thread, launch_, access.instruction->line, access.address, type,
                     memory.name_of(access.address, type), memory.name_of(access.address, type, true),
                     memory.element_at(access.address, type), value.value, before.value,
                     access.space == Space::kConstant, value.unwritten.bits, before.unwritten.bits});
}

}  // namespace pixelrace::emu
