#include "cuda/emulator/checks/race_detector.hpp"

namespace pixelrace::emu {
namespace {

/// Of one kind on the same bytes. Past this the one nearest to the newcomer goes, so that accesses from
/// other warps and blocks, which barriers do not order, stay.
constexpr int kMostAlike = 8;
/// In a Head: records have been dropped. The budget of steps keeps their numbers below it.
constexpr uint32_t kHasGaps = 1U << 31;

bool writes(const Instruction& in) { return in.op != Op::kLoad; }

/// A volatile write is a signal only after a fence. Without one it is the race that `volatile` does not cure.
bool synchronises(const Instruction& in, const ThreadClocks& thread) {
  return in.order == Order::kAtomic || (in.order == Order::kVolatile && (!writes(in) || thread.has_fenced));
}

}  // namespace

void RaceDetector::reset() {
  records_.resize(1);
  spare_ = 0;
  records_hash_ = 0;
  variables_.clear();
  is_complete_ = true;
}

uint64_t RaceDetector::hash_of(const Record& record) {
  const Epoch& at = record.epoch;
  const uint64_t kind = record.instruction->line << 4 | static_cast<int>(record.instruction->op);
  return mixed(uint64_t{at.thread} << 32 | record.place_hash,
               (kind << 8 | record.bytes) << 32 | ((at.time << 16) + at.phase));
}

bool RaceDetector::is_ordered(const Record& earlier, const Access& access, const ThreadClocks& thread) const {
  const Instruction& in = *access.instruction;
  return thread.happens_after(earlier.epoch, in.order != Order::kPlain || in.is_fresh) ||
         (earlier.version > 0 && earlier.bytes == access.mask() &&
          thread.known.get(VectorClock::Kind::kPlace, access.place) >= earlier.version);
}

void RaceDetector::unlink(uint32_t& link) {
  const uint32_t index = link;
  records_hash_ -= hash_of(records_[index]);
  link = std::exchange(records_[index].next, spare_);
  spare_ = index;
}

const std::vector<Conflict>& RaceDetector::record(Head& head, const Access& access,
                                                  const ThreadClocks& thread) {
  const Instruction& in = *access.instruction;
  version_ = writes(in) && in.order != Order::kPlain ? ++variables_[access.place].issued : 0;
  const Record now{thread.now,
                   &in,
                   0,
                   version_,
                   static_cast<uint32_t>(mixed(access.place >> 3)),
                   access.mask(),
                   synchronises(in, thread)};
  conflicts_.clear();
  uint32_t first = head & ~kHasGaps, gaps = head & kHasGaps, *nearest = nullptr;
  int alike = 0, nearness = -1;
  uint8_t written = 0;
  for (uint32_t* link = &first; *link != 0;) {
    Record& earlier = records_[*link];
    const Instruction& other = *earlier.instruction;
    const auto shared = static_cast<uint8_t>(earlier.bytes & now.bytes);
    if (writes(other)) written |= shared;
    const bool is_ordered_before = shared != 0 && is_ordered(earlier, access, thread);
    const bool conflicts = shared != 0 && (writes(in) || writes(other));
    if (conflicts && !is_ordered_before) {
      const bool overwrites = in.op == Op::kStore && other.op == Op::kStore && in.order == Order::kVolatile;
      const bool is_out_of_scope =
          (in.within_block || other.within_block) && earlier.epoch.block != now.epoch.block;
      conflicts_.push_back({earlier.epoch.thread, &other, shared,
                            !now.synchronises || !earlier.synchronises || overwrites || is_out_of_scope});
    }
    if (conflicts && is_ordered_before && gaps != 0 && !thread.follows_without_clock(earlier.epoch))
      is_complete_ = false;
    const bool is_alike = shared == earlier.bytes && other.op == in.op && other.order == in.order &&
                          other.within_block == in.within_block;
    // Whatever races with such a record races with this access too.
    if (is_ordered_before &&
        (is_alike || (shared == earlier.bytes && writes(in) && in.order == Order::kPlain))) {
      unlink(*link);
      continue;
    }
    const int closeness = earlier.epoch.block != now.epoch.block                ? 0
                          : (earlier.epoch.thread ^ now.epoch.thread) >= kLanes ? 1
                                                                                : 2;
    if (is_alike) ++alike;
    if (is_alike && closeness > nearness) {
      nearness = closeness;
      nearest = link;
    }
    link = &earlier.next;
  }
  if (alike >= kMostAlike) {
    unlink(*nearest);
    gaps = kHasGaps;
  }
  read_unwritten_ = in.op != Op::kStore && written != now.bytes;

  if (spare_ == 0) {
    spare_ = static_cast<uint32_t>(records_.size());
    records_.emplace_back();
  }
  const uint32_t index = std::exchange(spare_, records_[spare_].next);
  records_[index] = now;
  records_[index].next = first;
  records_hash_ += hash_of(now);
  head = index | gaps;
  return conflicts_;
}

void RaceDetector::forget(Head head) {
  for (head &= ~kHasGaps; head != 0;) unlink(head);
}

void RaceDetector::acquire(const Access& access, ThreadClocks& thread) {
  const auto found = variables_.find(access.place);
  if (found == variables_.end()) return;
  const SyncVariable& variable = found->second;
  thread.known.raise(VectorClock::Kind::kPlace, access.place, variable.landed);
  if (!access.instruction->within_block) thread.pending_acquire.device.join(variable.device);
  if (const auto own = variable.blocks.find(thread.now.block); own != variable.blocks.end())
    thread.pending_acquire.block.join(own->second);
}

void RaceDetector::release(const Access& access, uint32_t block, const ScopedClocks& released,
                           uint32_t version) {
  const auto found = variables_.empty() ? variables_.end() : variables_.find(access.place);
  if (found == variables_.end()) return;
  SyncVariable& variable = found->second;
  // An atomic carries on what those before it released. A store starts afresh.
  if (access.instruction->op == Op::kStore) {
    variable.device = {};
    variable.blocks.clear();
  }
  if (version == 0) return;
  variable.landed = greater(variable.landed, version);
  if (!access.instruction->within_block) variable.device.join(released.device);
  if (!released.block.empty()) variable.blocks[block].join(released.block);
}

uint64_t RaceDetector::hash() const {
  uint64_t sum = records_hash_;
  for (const auto& [place, variable] : variables_) {
    if (!variable.device.empty()) sum += mixed(place, variable.device.hash());
    for (const auto& [block, clock] : variable.blocks) sum += mixed(mixed(place, block), clock.hash());
  }
  return sum;
}

}  // namespace pixelrace::emu
