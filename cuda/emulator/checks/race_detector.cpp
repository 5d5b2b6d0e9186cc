#include "cuda/emulator/checks/race_detector.hpp"

#include <fmt/format.h>

#include <utility>

namespace pixelrace::emu {
namespace {

constexpr size_t kMostRaces = 32;
/// A list keeps this many records of one kind. Past that, the one nearest to the new thread is dropped, so
/// that accesses from other warps and blocks, which barriers do not order, stay.
constexpr int kMostAlike = 8;
/// This bit of a list's head says that records were dropped. The budget of steps keeps the indices below it.
constexpr uint32_t kHasGaps = 1U << 31;

bool writes(const Instruction& in) { return in.op != Op::kLoad; }

bool is_strong(const Instruction& in, const ThreadClocks& thread) {
  return in.order == Order::kAtomic || (in.order == Order::kVolatile && (!writes(in) || thread.has_fenced));
}

const char* hint_for(Order first, Order second, Space space, bool is_out_of_scope) {
  if (is_out_of_scope) return "An atomic of block scope is not atomic for another block.";
  if (first == Order::kVolatile || second == Order::kVolatile)
    return "volatile makes an access fresh, but does not order it.";
  if (first == Order::kAtomic || second == Order::kAtomic)
    return "An atomic is safe beside other atomics alone.";
  return space == Space::kShared
             ? "A __syncthreads() between them would, and so would atomics in place of both."
             : "Within a block a __syncthreads() would. Across blocks it takes atomics, a lock with fences, "
               "or a second launch.";
}

}  // namespace

void RaceDetector::on_launch(size_t index) {
  launch_ = index;
  heads_.clear();
  records_.resize(1);
  free_list_ = 0;
  hash_ = 0;
  is_complete_ = is_complete_ || index == 0;
}

void RaceDetector::on_block_end(size_t buffer) {
  for (uint32_t head : heads_.of(buffer)) {
    for (head &= ~kHasGaps; head != 0;) unlink(head);
  }
  heads_.of(buffer).clear();
}

void RaceDetector::record(const AccessEvent& event) {
  const Access& access = event.access;
  const Instruction& in = *access.instruction;
  const Record now{event.thread.now,
                   &in,
                   0,
                   event.version,
                   static_cast<uint32_t>(mixed(access.location >> 3)),
                   access.mask(),
                   is_strong(in, event.thread)};
  uint32_t& head = heads_.at(event);
  uint32_t first = head & ~kHasGaps, gaps = head & kHasGaps, *nearest = nullptr;
  int alike = 0, best_closeness = -1;
  for (uint32_t* link = &first; *link != 0;) {
    Record& earlier = records_[*link];
    const Instruction& other = *earlier.instruction;
    const auto common = static_cast<uint8_t>(earlier.bytes & now.bytes);
    const bool is_ordered = common != 0 && happens_before(earlier, event);
    if (common != 0 && (writes(in) || writes(other))) {
      if (!is_ordered) note_conflict(earlier, now, event);
      if (is_ordered && gaps != 0 && !event.thread.follows_without_clock(earlier.epoch)) is_complete_ = false;
    }
    const bool is_covered = common == earlier.bytes;
    const bool is_alike =
        is_covered && other.op == in.op && other.order == in.order && other.within_block == in.within_block;
    // Whatever races with such a record races with this access too.
    if (is_ordered && (is_alike || (is_covered && writes(in) && in.order == Order::kPlain))) {
      unlink(*link);
      continue;
    }
    const int closeness = earlier.epoch.block != now.epoch.block                ? 0
                          : (earlier.epoch.thread ^ now.epoch.thread) >= kLanes ? 1
                                                                                : 2;
    if (is_alike) ++alike;
    if (is_alike && closeness > best_closeness) {
      best_closeness = closeness;
      nearest = link;
    }
    link = &earlier.next;
  }
  if (alike >= kMostAlike) {
    unlink(*nearest);
    gaps = kHasGaps;
  }
  if (free_list_ == 0) {
    free_list_ = static_cast<uint32_t>(records_.size());
    records_.emplace_back();
  }
  const uint32_t index = std::exchange(free_list_, records_[free_list_].next);
  records_[index] = now;
  records_[index].next = first;
  hash_ += hash_of(now);
  head = index | gaps;
}

bool RaceDetector::happens_before(const Record& earlier, const AccessEvent& event) {
  const Instruction& in = *event.access.instruction;
  // A strong write also comes before all that a thread does after reading it or a later one.
  return event.thread.happens_after(earlier.epoch, in.order != Order::kPlain || in.is_fresh) ||
         (earlier.version > 0 && earlier.bytes == event.access.mask() &&
          event.thread.acquired.get(VectorClock::Kind::kLocation, event.access.location) >= earlier.version);
}

void RaceDetector::note_conflict(const Record& earlier, const Record& now, const AccessEvent& event) {
  const Instruction &in = *now.instruction, &other = *earlier.instruction;
  if (conflicts != nullptr) {
    conflicts->note(launch_, event.access.address,
                    {static_cast<uint8_t>(earlier.bytes & now.bytes),
                     event.access.may_be_stale() || Access{&other}.may_be_stale()});
  }
  const bool overwrites = in.op == Op::kStore && other.op == Op::kStore && in.order == Order::kVolatile;
  const bool is_out_of_scope =
      (in.within_block || other.within_block) && earlier.epoch.block != now.epoch.block;
  if (!now.is_strong || !earlier.is_strong || overwrites || is_out_of_scope)
    report(earlier, event, is_out_of_scope);
}

void RaceDetector::report(const Record& earlier, const AccessEvent& event, bool is_out_of_scope) {
  if (findings.size() == kMostRaces) return;
  const Access& access = event.access;
  const Instruction &in = *access.instruction, &other = *earlier.instruction;
  Race race{
      {earlier.epoch.thread, other.line, other.op}, {event.thread.now.thread, in.line, in.op}, access.space};
  const auto was_preferred = [&](const Finding& finding) { return finding.is_among(preferred_threads); };
  const bool is_preferred = std::ranges::binary_search(preferred_threads, race.first.thread) &&
                            std::ranges::binary_search(preferred_threads, race.second.thread);
  const auto like =
      std::ranges::find_if(findings, [&](const Finding& known) { return known.race->is_like(race); });
  if (like != findings.end()) {
    if (!is_preferred || was_preferred(*like)) return;
    findings.erase(like);
  }
  race.element = event.memory.name_of(access.address, in.type, true);
  const bool is_shared = access.space == Space::kShared;
  findings.insert(is_preferred ? std::ranges::find_if_not(findings, was_preferred) : findings.end(),
                  {"race",
                   Verdict::kRace,
                   fmt::format("Thread {} {} {} on line {}, and thread {} {} it on line {}, in {} memory. "
                               "Nothing orders the two.",
                               race.first.thread, verb_of(other.op), race.element, other.line,
                               race.second.thread, verb_of(in.op), in.line, is_shared ? "shared" : "global"),
                   hint_for(other.order, in.order, access.space, is_out_of_scope),
                   in.line,
                   {race.first.thread, race.second.thread},
                   race,
                   is_shared ? SourceLocation() : event.memory.global[event.buffer].made_at});
}

void RaceDetector::unlink(uint32_t& link) {
  const uint32_t index = link;
  hash_ -= hash_of(records_[index]);
  link = std::exchange(records_[index].next, free_list_);
  free_list_ = index;
}

uint64_t RaceDetector::hash_of(const Record& record) {
  const Epoch& at = record.epoch;
  const uint64_t kind = record.instruction->line << 4 | static_cast<int>(record.instruction->op);
  return mixed(uint64_t{at.thread} << 32 | record.location_hash,
               (kind << 8 | record.bytes) << 32 | ((at.time << 16) + at.phase));
}

}  // namespace pixelrace::emu
