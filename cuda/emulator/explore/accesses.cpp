// An Execution's loads, stores, atomics and fences.
#include <algorithm>

#include "cuda/emulator/explore/thread_executor.hpp"

namespace pixelrace::ptx {
namespace {

constexpr uint64_t kWorkOfAnAccess = 8;
constexpr size_t kMostEvents = 20'000, kMostRaces = 32;

int bucket_of(Word place) { return static_cast<int>(mixed(place >> 3) % 64); }

}  // namespace

Access Execution::access_at(const Thread& thread, const Instruction& in, const Extent& extent,
                            Word address) const {
  const Word block = extent.space == Space::kShared ? (Word{1} << 28 | thread.past.now.block) << 32 : 0;
  return {&in, extent.space, address, block | address, extent.data + (address - extent.start)};
}

int Execution::most_lag(const Thread& thread) const {
  const Instruction& in = next_of(thread);
  if (in.op != Op::kLoad) return in.op == Op::kActiveMask ? 1 : 0;
  const Word address = in.address(value(thread, in.a));
  const Extent extent = thread.reach.extent(address);
  return extent.allows(in, address) ? memory_.most_lag(access_at(thread, in, extent, address), thread.past)
                                    : 0;
}

bool Execution::access_memory(Thread& thread, Manner& manner, const Instruction& in) {
  const Word address = in.address(value(thread, in.a)), b = value(thread, in.b), c = value(thread, in.c);
  const Extent extent = thread.reach.extent(address);
  if (!extent.allows(in, address)) {
    if (!admits(thread, manner, in, Weight::kOwn, false)) return false;
    thread.reach.fault(in, address, thread.id());
  }
  const Access access = access_at(thread, in, extent, address);
  if (extent.space == Space::kLocal || extent.space == Space::kConstant) {
    if (extent.space == Space::kConstant && !admits(thread, manner, in, Weight::kOwn, false)) return false;
    const Word old = read_bytes(access.data, access.bytes());
    if (in.op != Op::kStore) thread.registers[in.d] = extended(old, in.type);
    if (extent.space == Space::kConstant && thread.is_shown)
      note(thread.reach, thread.id(), Event::Kind::kRead, access, old);
    if (in.op == Op::kLoad) return true;
    write_bytes(access.data, in.op == Op::kStore ? b : in.operation.one(old, b, c), access.bytes());
    thread.loop.is_quiet = thread.loop.is_quiet && read_bytes(access.data, access.bytes()) == old;
    return true;
  }

  const Contention::Bytes learned =
      contention_ != nullptr ? contention_->at(launch_, address) : Contention::Bytes{0, true};
  const bool is_contested = (learned.contested & access.mask()) != 0, is_store = in.op == Op::kStore;
  const bool holds = is_store && manner.holds && (is_contested || !manner.pauses);
  // No one sees a held store before it lands, so its landing is the choice.
  if (holds && contenders != nullptr) (*contenders)[thread.id()] = true;
  if (!admits(thread, manner, in, is_store ? Weight::kWrite : Weight::kRead, is_contested && !holds))
    return false;
  could_be_weaker =
      could_be_weaker || (is_contested && (is_store || access.may_be_stale() || in.within_block));
  charge(thread, kWorkOfAnAccess + memory_.held().size() / 4);
  detect_races(thread, access, extent);

  const Type bits{Type::Kind::kBits, in.type.bytes};
  if (is_store) {
    thread.step.move.holds = thread.step.move.holds || holds;
    if (thread.is_shown)
      note(thread.reach, thread.id(), holds ? Event::Kind::kHeldWrite : Event::Kind::kWrite, access, b);
    write(thread, access, extended(b, bits), learned.may_be_stale, holds);
    return true;
  }
  const int lag =
      manner.lag > 0 ? std::min<int>(std::exchange(manner.lag, 0), memory_.most_lag(access, thread.past)) : 0;
  const Word old = memory_.peek(access, thread.past.now, lag);
  if (learned.may_be_stale) memory_.note_read(access, thread.past.now, lag);
  if (lag > 0) thread.step.move.lag = static_cast<uint8_t>(lag), thread.loop.is_quiet = false;
  thread.registers[in.d] = extended(old, in.type);
  thread.loop.watched |= uint64_t{1} << bucket_of(access.place);
  thread.loop.polls = thread.loop.polls || !access.may_be_stale();
  if (in.order != Order::kPlain && !in.ignores_result) detector_.acquire(access, thread.past);
  if (in.op == Op::kLoad) {
    if (thread.is_shown)
      note(thread.reach, thread.id(), lag > 0 ? Event::Kind::kStaleRead : Event::Kind::kRead, access, old);
    return true;
  }
  const Word result = extended(after_atomic(in, extent.space, old, b, c), bits);
  if (thread.is_shown) note(thread.reach, thread.id(), Event::Kind::kAtomic, access, result, old);
  // To other blocks, an atomic of block scope is a read and a store that may land late.
  const bool lingers =
      in.within_block && extent.space == Space::kGlobal && manner.holds && (is_contested || !manner.pauses);
  thread.step.move.holds = thread.step.move.holds || lingers;
  write(thread, access, result, learned.may_be_stale, lingers);
  return true;
}

void Execution::write(Thread& thread, const Access& access, Word value, bool keeps_history, bool holds) {
  const bool changes = value != memory_.peek(access, thread.past.now);
  if (changes) thread.loop.is_quiet = false;
  const uint32_t version = detector_.version();
  const Write made{access,          value,
                   thread.past.now, ++thread.writes,
                   version,         version > 0 ? thread.past.released : ScopedClocks(),
                   keeps_history,   access.instruction->op == Op::kAtomic};
  if (!holds) return memory_.land(made);
  memory_.hold(made);
  if (!made.is_seen_in_block) return;
  detector_.release(access, made.stamp.block, {made.released.block}, version);
  if (changes) wake_readers(access.place);
}

void Execution::landed(const Write& write, bool changed, bool was_held) {
  detector_.release(write.access, write.stamp.block, write.released, write.version);
  // What its own thread reads may have been hidden behind it.
  if (changed || was_held) wake_readers(write.access.place);
  if (was_held && events != nullptr)
    note({&launch(), global_.regions()}, write.stamp.thread, Event::Kind::kLanding, write.access,
         write.value);
}

void Execution::wake_readers(Word place) {
  const int bucket = bucket_of(place);
  changed_at_[bucket] = ++changes_;
  work += sleepers_.size() / 8;
  std::erase_if(sleepers_, [&](Thread* sleeper) {
    const bool wakes = (sleeper->loop.watched >> bucket & 1) != 0;
    if (wakes) wake(*sleeper);
    return wakes;
  });
}

void Execution::detect_races(Thread& thread, const Access& access, const Extent& extent) {
  const bool is_shared = extent.space == Space::kShared;
  if (!is_shared && contention_ != nullptr &&
      !contention_->is_worth_recording(launch_, extent.region, access.writes()))
    return;
  std::vector<RaceDetector::Head>& heads = is_shared ? thread.block->heads : heads_[extent.region];
  if (heads.empty()) heads.resize(blocks_for(extent.bytes, sizeof(Word)));
  const size_t offset = access.data - (is_shared ? thread.reach.shared : extent.data);
  const Instruction& in = *access.instruction;
  for (const Conflict& conflict : detector_.record(heads[offset / sizeof(Word)], access, thread.past)) {
    const Instruction& other = *conflict.instruction;
    if (contention_ != nullptr)
      contention_->note(launch_, access.address,
                        {conflict.bytes, access.may_be_stale() || Access{&other}.may_be_stale()});
    if (!conflict.is_race || races.size() == kMostRaces) continue;
    Race race{{conflict.thread, other.line, other.op, other.order},
              {thread.id(), in.line, in.op, in.order},
              extent.space};
    const auto is_favoured = [&](const Race& some) { return some.is_among(favoured); };
    if (const auto like = std::ranges::find_if(races, [&](const Race& known) { return known.is_like(race); });
        like != races.end()) {
      if (!is_favoured(race) || is_favoured(*like)) continue;
      races.erase(like);
    }
    race.place = thread.reach.name_of(access.address, in.type, true);
    race.is_out_of_scope = (in.within_block || other.within_block) &&
                           conflict.thread / launch().block_threads() != thread.past.now.block;
    const auto place = is_favoured(race) ? std::ranges::find_if_not(races, is_favoured) : races.end();
    races.insert(place, std::move(race));
  }
  if (is_shared && detector_.read_unwritten() && reads_unwritten_at == 0) reads_unwritten_at = in.line;
}

bool Execution::holds_stores(const Thread& thread) const {
  return std::ranges::any_of(memory_.held(),
                             [&](const Write& write) { return write.is_visible_to(thread.past.now); });
}

void Execution::fence(Thread& thread, bool within_block) {
  const Stamp& now = thread.past.now;
  memory_.land_all([&](const Write& write) {
    return write.is_visible_to(now) && (!within_block || write.access.space == Space::kShared);
  });
  for (Write& write : memory_.held()) {
    if (write.stamp.thread != now.thread) continue;
    write.is_seen_in_block = true;
    wake_readers(write.access.place);
  }
  thread.past.fence(within_block);
  thread.loop.polls = true;
  charge(thread, 4 * kWorkOfAnAccess);
  // Joining long clocks takes the checker's time, but is no step of this thread's.
  const uint64_t joining = thread.past.known.size() / 2;
  work += joining, given_back_ += joining;
}

void Execution::note(const Reach& reach, uint32_t thread, Event::Kind kind, const Access& access, Word value,
                     Word before) {
  if (events == nullptr || events->size() >= kMostEvents) return;
  const Type type = access.instruction->type;
  events->push_back({kind, thread, launch_, access.instruction->line, access.address, type,
                     reach.name_of(access.address, type), reach.name_of(access.address, type, true),
                     reach.element_at(access.address, type), value, before,
                     access.space == Space::kConstant});
}

}  // namespace pixelrace::ptx
