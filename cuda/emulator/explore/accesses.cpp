// A ThreadExecutor's loads, stores, atomics and fences.
#include <algorithm>

#include "cuda/emulator/explore/thread_executor.hpp"

namespace pixelrace::emu {
namespace {

constexpr uint64_t kWorkOfAnAccess = 8;
constexpr size_t kMostEvents = 20'000;

int bucket_of(Word location) { return static_cast<int>(mixed(location >> 3) % 64); }

}  // namespace

Access ThreadExecutor::access_at(const Thread& thread, const Instruction& in, const Segment& segment,
                                 Word address) const {
  const Word block = segment.space == Space::kShared ? (Word{1} << 28 | thread.clocks.now.block) << 32 : 0;
  return {&in, segment.space, address, block | address, segment.data + (address - segment.start)};
}

int ThreadExecutor::max_staleness(const Thread& thread) const {
  const Instruction& in = next_of(thread);
  if (in.op != Op::kLoad) return in.op == Op::kActiveMask ? 1 : 0;
  const Word address = in.address(value(thread, in.a));
  const Segment segment = thread.memory.segment(address);
  return segment.allows(in, address)
             ? memory_.max_staleness(access_at(thread, in, segment, address), thread.clocks)
             : 0;
}

bool ThreadExecutor::access_memory(Thread& thread, RunMode& mode, const Instruction& in) {
  const Word address = in.address(value(thread, in.a)), b = value(thread, in.b), c = value(thread, in.c);
  const Segment segment = thread.memory.segment(address);
  if (!segment.allows(in, address)) {
    if (!may_execute(thread, mode, in, Visibility::kPrivate, false)) return false;
    thread.memory.fault(in, address, thread.id());
  }
  const Access access = access_at(thread, in, segment, address);
  if (segment.space == Space::kLocal || segment.space == Space::kConstant) {
    if (segment.space == Space::kConstant && !may_execute(thread, mode, in, Visibility::kPrivate, false))
      return false;
    const Word old = read_bytes(access.data, access.bytes());
    if (in.op != Op::kStore) thread.registers[in.d] = extended(old, in.type);
    if (segment.space == Space::kConstant && thread.is_shown)
      note(thread.memory, thread.id(), Event::Kind::kRead, access, old);
    if (in.op == Op::kLoad) return true;
    write_bytes(access.data, in.op == Op::kStore ? b : in.operation.one(old, b, c), access.bytes());
    thread.loop.is_idle = thread.loop.is_idle && read_bytes(access.data, access.bytes()) == old;
    return true;
  }

  const ConflictSet::Bytes known =
      conflicts_ != nullptr ? conflicts_->at(launch_, address) : ConflictSet::Bytes{0, true};
  const bool is_conflicting = (known.conflicting & access.mask()) != 0, is_store = in.op == Op::kStore;
  const bool holds = is_store && mode.holds && (is_conflicting || !mode.pauses);
  // No one sees a held store before it lands, so its landing is the choice.
  if (holds && conflicting_threads != nullptr) (*conflicting_threads)[thread.id()] = true;
  if (!may_execute(thread, mode, in, is_store ? Visibility::kWrite : Visibility::kRead,
                   is_conflicting && !holds))
    return false;
  could_be_weaker =
      could_be_weaker || (is_conflicting && (is_store || access.may_be_stale() || in.within_block));
  charge(thread, kWorkOfAnAccess + memory_.held().size() / 4);
  const uint32_t version = sync_variables_.next_version(access);
  if (checks_ != nullptr) {
    const bool is_shared = segment.space == Space::kShared;
    const AccessEvent event{
        access,
        thread.clocks,
        thread.memory,
        is_shared ? device_.allocations().size() + thread.block->slot : segment.region,
        is_shared ? thread.block->shared.size() : segment.bytes,
        static_cast<size_t>(access.data - (is_shared ? thread.memory.shared : segment.data)),
        version};
    for_each_check([&](auto& check) { check.on_access(event); });
  }

  const Type bits{Type::Kind::kBits, in.type.bytes};
  if (is_store) {
    thread.step.move.holds = thread.step.move.holds || holds;
    if (thread.is_shown)
      note(thread.memory, thread.id(), holds ? Event::Kind::kHeldWrite : Event::Kind::kWrite, access, b);
    write(thread, access, extended(b, bits), version, known.may_be_stale, holds);
    return true;
  }
  const int staleness = mode.staleness > 0 ? std::min<int>(std::exchange(mode.staleness, 0),
                                                           memory_.max_staleness(access, thread.clocks))
                                           : 0;
  const Word old = memory_.peek(access, thread.clocks.now, staleness);
  if (known.may_be_stale) memory_.note_read(access, thread.clocks.now, staleness);
  if (staleness > 0) {
    thread.step.move.staleness = static_cast<uint8_t>(staleness);
    thread.loop.is_idle = false;
  }
  thread.registers[in.d] = extended(old, in.type);
  thread.loop.watched |= uint64_t{1} << bucket_of(access.location);
  thread.loop.polls = thread.loop.polls || !access.may_be_stale();
  if (in.order != Order::kPlain && !in.ignores_result) sync_variables_.acquire(access, thread.clocks);
  if (in.op == Op::kLoad) {
    if (thread.is_shown)
      note(thread.memory, thread.id(), staleness > 0 ? Event::Kind::kStaleRead : Event::Kind::kRead, access,
           old);
    return true;
  }
  const Word result = extended(after_atomic(in, segment.space, old, b, c), bits);
  if (thread.is_shown) note(thread.memory, thread.id(), Event::Kind::kAtomic, access, result, old);
  // To other blocks, an atomic of block scope is a read and a store that may land late.
  const bool is_held =
      in.within_block && segment.space == Space::kGlobal && mode.holds && (is_conflicting || !mode.pauses);
  thread.step.move.holds = thread.step.move.holds || is_held;
  write(thread, access, result, version, known.may_be_stale, is_held);
  return true;
}

void ThreadExecutor::write(Thread& thread, const Access& access, Word value, uint32_t version,
                           bool keeps_history, bool holds) {
  const bool changes = value != memory_.peek(access, thread.clocks.now);
  if (changes) thread.loop.is_idle = false;

  const Write made{access,
                   value,
                   thread.clocks.now,
                   ++thread.writes,
                   version,
                   version > 0 ? thread.clocks.released : ScopedClocks(),
                   keeps_history,
                   access.instruction->op == Op::kAtomic};
  if (!holds) return memory_.land(made);
  memory_.hold(made);
  if (!made.is_seen_in_block) return;
  sync_variables_.release(access, made.epoch.block, {made.released.block}, version);
  if (changes) wake_readers(access.location);
}

void ThreadExecutor::landed(const Write& write, bool changed, bool was_held) {
  sync_variables_.release(write.access, write.epoch.block, write.released, write.version);
  // What its own thread reads may have been hidden behind it.
  if (changed || was_held) wake_readers(write.access.location);
  if (was_held && events != nullptr)
    note(global_memory(), write.epoch.thread, Event::Kind::kLanding, write.access, write.value);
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

void ThreadExecutor::fence(Thread& thread, bool within_block) {
  const Epoch& now = thread.clocks.now;
  memory_.land_all([&](const Write& write) {
    return write.is_visible_to(now) && (!within_block || write.access.space == Space::kShared);
  });
  for (Write& write : memory_.held()) {
    if (write.epoch.thread != now.thread) continue;
    write.is_seen_in_block = true;
    wake_readers(write.access.location);
  }
  thread.clocks.fence(within_block);
  thread.loop.polls = true;
  charge(thread, 4 * kWorkOfAnAccess);
  // Joining long clocks takes the checker's time, but is no step of this thread's.
  const uint64_t joining = thread.clocks.acquired.size() / 2;
  work += joining;
  given_back_ += joining;
}

void ThreadExecutor::note(const AddressSpace& memory, uint32_t thread, Event::Kind kind, const Access& access,
                          Word value, Word before) {
  if (events == nullptr || events->size() >= kMostEvents) return;
  const Type type = access.instruction->type;
  events->push_back({kind, thread, launch_, access.instruction->line, access.address, type,
                     memory.name_of(access.address, type), memory.name_of(access.address, type, true),
                     memory.element_at(access.address, type), value, before,
                     access.space == Space::kConstant});
}

}  // namespace pixelrace::emu
