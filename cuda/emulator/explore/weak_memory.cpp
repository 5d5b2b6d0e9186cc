#include "cuda/emulator/explore/weak_memory.hpp"

#include <algorithm>

namespace pixelrace::emu {
namespace {

constexpr size_t kLongestHistory = 12;
/// A write that this many threads have seen is stale for no one.
constexpr size_t kMostReaders = 16;
constexpr size_t kMostHeldByAThread = 16;

int shift_of(const Access& access) { return 8 * static_cast<int>(access.address & 7); }

Loaded within_eight(const Access& access, const Loaded& own) {
  return {own.value << shift_of(access), {own.unwritten.bits << shift_of(access), own.unwritten.origin}};
}

/// Takes the given bytes of `eight` from `other`.
void overlay(Loaded& eight, const Loaded& other, uint8_t bytes) {
  Word mask = 0;
  for_each_lane(bytes, [&](int byte) { mask |= Word{255} << 8 * byte; });
  const Word unwritten = other.unwritten.bits & mask;
  eight = {(eight.value & ~mask) | (other.value & mask),
           {(eight.unwritten.bits & ~mask) | unwritten, (unwritten != 0 ? other : eight).unwritten.origin}};
}

/// The hash is linear in each half, so that its sum over memory does not depend on the sizes of the writes.
uint64_t weight_of(const Access& access, Word value) {
  const Word eight = value << shift_of(access);
  return (mixed(access.location >> 3, 0) | 1) * (eight & UINT32_MAX) +
         (mixed(access.location >> 3, 1) | 1) * (eight >> 32);
}

}  // namespace

void WeakMemory::reset() {
  store_buffer_.clear();
  histories_.clear();
  bytes_hash_ = landings_ = 0;
}

const WeakMemory::History* WeakMemory::history_of(const Access& access) const {
  const auto found = histories_.empty() ? histories_.end() : histories_.find(access.location >> 3);
  return found == histories_.end() ? nullptr : &found->second;
}

Loaded WeakMemory::peek(const Access& access, const Epoch& reader, int staleness) const {
  const Loaded landed{read_bytes(access.data, access.bytes()), access.unwritten()};
  if (staleness == 0 && store_buffer_.empty()) return landed;
  Loaded eight = within_eight(access, landed);
  if (const History* history = staleness > 0 ? history_of(access) : nullptr) {
    for (auto old = history->rbegin(); old != history->rend() && staleness > 0; ++old) {
      if ((old->bytes & access.mask()) != 0) {
        overlay(eight, old->before, old->bytes & access.mask());
        --staleness;
      }
    }
  }
  for (const Write& write : store_buffer_) {
    if (write.access.overlaps(access) && write.is_visible_to(reader))
      overlay(eight, within_eight(write.access, {write.value, write.unwritten}),
              write.access.mask() & access.mask());
  }
  return {eight.value >> shift_of(access),
          {eight.unwritten.bits >> shift_of(access), eight.unwritten.origin}};
}

int WeakMemory::max_staleness(const Access& access, const ThreadClocks& reader) const {
  const History* history = access.may_be_stale() ? history_of(access) : nullptr;
  if (history == nullptr) return 0;
  const bool is_strong = access.instruction->bypasses_cache();
  int staleness = 0;
  for (auto old = history->rbegin(); old != history->rend(); ++old) {
    if ((old->bytes & access.mask()) == 0) continue;
    const auto is_known = [&](const Epoch& epoch) {
      const auto was_fenced = [&](uint64_t id) {
        return reader.acquired.get(VectorClock::Kind::kFence, id) >= old->landing;
      };
      return reader.happens_after(epoch, is_strong) ||
             (is_strong && (was_fenced(0) || was_fenced(epoch.block + 1)));
    };
    if (old->seen_by.size() == kMostReaders || std::ranges::any_of(old->seen_by, is_known)) break;
    ++staleness;
  }
  return staleness;
}

void WeakMemory::note_read(const Access& access, const Epoch& reader, int staleness) {
  if (history_of(access) == nullptr) return;
  History& history = histories_[access.location >> 3];
  for (auto old = history.rbegin(); old != history.rend(); ++old) {
    if ((old->bytes & access.mask()) == 0 || staleness-- > 0) continue;
    if (old->seen_by.size() < kMostReaders &&
        std::ranges::count(old->seen_by, reader.thread, &Epoch::thread) == 0)
      old->seen_by.push_back(reader);
  }
}

void WeakMemory::hold(const Write& write) {
  const auto is_own = [&](const Write& other) { return other.epoch.thread == write.epoch.thread; };
  if (static_cast<size_t>(std::ranges::count_if(store_buffer_, is_own)) >= kMostHeldByAThread)
    land_held(std::ranges::find_if(store_buffer_, is_own) - store_buffer_.begin());
  store_buffer_.push_back(write);
}

void WeakMemory::land(const Write& write) {
  land_all([&](const Write& other) {
    return other.access.overlaps(write.access) && other.is_visible_to(write.epoch);
  });
  apply(write, false);
}

void WeakMemory::land_held(size_t index) {
  const Write write = store_buffer_[index];
  const size_t later = store_buffer_.size() - index;
  for (size_t left = store_buffer_.size(); left > later; --left) {
    const Write& other = store_buffer_[store_buffer_.size() - left];
    if (other.access.overlaps(write.access) && other.is_visible_to(write.epoch))
      land_held(store_buffer_.size() - left);
  }
  store_buffer_.erase(store_buffer_.end() - static_cast<std::ptrdiff_t>(later));
  apply(write, true);
}

void WeakMemory::apply(const Write& write, bool was_held) {
  const Access& access = write.access;
  const Word before = read_bytes(access.data, access.bytes());
  if (write.operands) {
    Write done = write;
    const auto [b, c] = std::exchange(done.operands, std::nullopt).value();
    done.value = bits_that_count(after_atomic(*access.instruction, access.space, before, b, c),
                                 access.instruction->type);
    done.unwritten = access.unwritten();
    return apply(done, was_held);
  }
  if (write.keeps_history) {
    note_read(access, write.epoch, 0);
    History& history = histories_[access.location >> 3];
    if (history.size() == kLongestHistory) history.erase(history.begin());
    if (before != write.value)
      history.push_back(
          {access.mask(), within_eight(access, {before, access.unwritten()}), ++landings_, {write.epoch}});
  }
  write_bytes(access.data, write.value, access.bytes());
  access.shadow->write(access.offset, write.unwritten, access.bytes());
  bytes_hash_ += weight_of(access, write.value) - weight_of(access, before);
  observer_.landed(write, before != write.value, was_held);
}

uint64_t WeakMemory::hash() const {
  uint64_t sum = bytes_hash_;
  for (size_t i = 0; i < store_buffer_.size(); ++i) {
    const Write& write = store_buffer_[i];
    const auto is_ahead = [&](const Write& other) {
      return other.access.overlaps(write.access) && other.is_visible_to(write.epoch);
    };
    const uint64_t rank = std::count_if(store_buffer_.begin(),
                                        store_buffer_.begin() + static_cast<std::ptrdiff_t>(i), is_ahead);
    sum += mixed(mixed(write.access.location, write.operands ? write.operands->first : write.value) +
                     write.released.hash(),
                 uint64_t{write.epoch.thread} << 32 | rank << 1 | (write.is_seen_in_block ? 1 : 0));
  }
  for (const auto& [location, history] : histories_) {
    std::array<uint64_t, 8> depths{};
    for (const OldValue& old : history) {
      uint64_t readers = 0;
      for (const Epoch& epoch : old.seen_by)
        readers += mixed(epoch.thread, uint64_t{epoch.time} << 32 | epoch.phase);
      sum += mixed(mixed(location, old.before.value) + readers,
                   depths[std::countr_zero(old.bytes)]++ << 8 | old.bytes);
    }
  }
  return sum;
}

}  // namespace pixelrace::emu
