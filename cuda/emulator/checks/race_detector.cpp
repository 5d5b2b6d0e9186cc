#include "cuda/emulator/checks/race_detector.hpp"

#include <fmt/format.h>

#include <utility>

#include "cuda/emulator/checks/race_rules.hpp"

namespace pixelrace::emu {
namespace {

/// A list keeps this many records of one kind. Past that, the one nearest to the new thread is dropped, so
/// that accesses from other warps and blocks, which barriers do not order, stay.
constexpr int kMostAlike = 8;
/// This bit of a list's head says that records were dropped.
constexpr uint32_t kHasGaps = 1U << 31;
/// These take 4 GB.
constexpr size_t kMostRecords = 100'000'000;

const char* hint_for(const Race& race) {
  const auto either = [&](auto holds) { return holds(race.first) || holds(race.second); };
  if (race.values_agree) return "Let just one thread write it, or use atomicExch.";
  if (race.crosses_blocks && either([](const Race::Side& side) { return side.within_block; }))
    return "An atomic of block scope is not atomic for another block.";
  if (race.first.op == Op::kAtomic && race.second.op == Op::kAtomic)
    return "Atomics on one place must all have the same size.";
  if (race.follows_a_flag)
    return "A flag or a lock needs a __threadfence() before it is set, and another after it is seen. To "
           "cover other threads of the block too, each needs a __syncthreads().";
  if (race.is_contested)
    return "Several threads change this one element. Use an atomic, such as atomicAdd or atomicMin, or give "
           "each thread an element of its own.";
  if (race.crosses_blocks)
    return "No barrier reaches across blocks. Do one of the two in another launch, or write to another "
           "buffer.";
  return either([](const Race::Side& side) { return side.order == Order::kVolatile; })
             ? "volatile orders nothing, even within a warp. Put a __syncthreads() or a __syncwarp() between "
               "the two."
             : "Put a __syncthreads() between the two, where all threads of the block reach it.";
}

}  // namespace

void RaceDetector::on_launch(size_t index) {
  launch_ = index;
  heads_.clear();
  records_.clear();
  free_list_ = 0;
  hash_ = 0;
  is_complete_ = is_complete_ || index == 0;
}

void RaceDetector::on_block_end(size_t buffer) {
  for (const std::vector<uint32_t>& page : heads_.of(buffer)) {
    for (uint32_t head : page) {
      for (head &= ~kHasGaps; head != 0;) unlink(head);
    }
  }
  heads_.of(buffer).clear();
}

RaceDetector::Record RaceDetector::record_of(const AccessEvent& event) {
  const Access& access = event.access;
  return {event.thread.now,
          access.instruction,
          0,
          event.version,
          static_cast<uint32_t>(mixed(access.location >> 3)),
          access.mask(),
          is_strong(*access.instruction, event.thread.has_fenced),
          access.may_be_stale()};
}

void RaceDetector::record(const AccessEvent& event) {
  const Instruction& in = *event.access.instruction;
  const Record now = record_of(event);
  uint32_t& head = heads_.at(event);
  uint32_t first = head & ~kHasGaps, gaps = head & kHasGaps, *nearest = nullptr;
  int alike = 0, best_closeness = -2;
  for (uint32_t* link = &first; *link != 0;) {
    Record& earlier = records_[*link];
    const Instruction& other = *earlier.instruction;
    const auto common = static_cast<uint8_t>(earlier.bytes & now.bytes);
    if (common == 0) {
      link = &earlier.next;
      continue;
    }
    const bool is_ordered = happens_before(earlier, event);
    if (in.writes() || other.writes()) {
      if (!is_ordered) note_conflict(earlier, now, event);
      if (is_ordered && gaps != 0 && !event.thread.follows_without_clock(earlier.epoch)) is_complete_ = false;
    }
    const bool is_covered = common == earlier.bytes;
    const bool is_alike =
        is_covered && other.op == in.op && other.order == in.order && other.within_block == in.within_block;
    // Whatever races with such a record races with this access too.
    if (is_ordered && (is_alike || (is_covered && in.writes() && in.order == Order::kPlain))) {
      unlink(*link);
      continue;
    }
    const int closeness = std::ranges::binary_search(preferred_threads, earlier.epoch.thread) ? -1
                          : earlier.epoch.block != now.epoch.block                            ? 0
                          : (earlier.epoch.thread ^ now.epoch.thread) >= kLanes               ? 1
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
  push(now, head = first | gaps);
}

void RaceDetector::push(const Record& record, uint32_t& head) {
  if (free_list_ == 0) {
    if (records_.size() == kMostRecords)
      throw KernelError(
          Verdict::kInconclusive, 0,
          fmt::format("the launch is past the limit of {} accesses that the race detector can remember",
                      fmt::group_digits(kMostRecords)));
    free_list_ = records_.size();
    records_.grow();
  }
  const uint32_t index = std::exchange(free_list_, records_[free_list_].next);
  records_[index] = record;
  records_[index].next = head & ~kHasGaps;
  if (conflicts != nullptr) hash_ += hash_of(record);
  head = index | (head & kHasGaps);
}

bool RaceDetector::happens_before(const Record& earlier, const AccessEvent& event) {
  // A strong write also comes before all that a thread does after reading it or a later one.
  return event.thread.happens_after(earlier.epoch, event.access.instruction->bypasses_cache()) ||
         (earlier.version > 0 && earlier.bytes == event.access.mask() &&
          event.thread.acquired.get(VectorClock::Kind::kLocation, event.access.location) >= earlier.version);
}

void RaceDetector::note_conflict(const Record& earlier, const Record& now, const AccessEvent& event) {
  const Instruction &in = *now.instruction, &other = *earlier.instruction;
  if (conflicts != nullptr) {
    conflicts->note(
        launch_, event.access.address,
        {static_cast<uint8_t>(earlier.bytes & now.bytes), now.may_be_stale || earlier.may_be_stale});
  }
  if (is_a_race(in, other, now.is_strong && earlier.is_strong, earlier.epoch.block != now.epoch.block))
    report(earlier, event);
}

void RaceDetector::report(const Record& earlier, const AccessEvent& event) {
  const Access& access = event.access;
  const Instruction &in = *access.instruction, &other = *earlier.instruction;
  const Program& program = *event.memory.launch->program;
  if (is_a_librarys_own(program, in, access.address) && is_a_librarys_own(program, other, access.address))
    return;
  if (trace != nullptr && access.space == Space::kGlobal)
    trace->add_race(run_of(program, in, far_region_of(access.address), access.offset, 0));
  Race race{.first = {earlier.epoch.thread, other.line, other.op, other.order, other.within_block},
            .second = {event.thread.now.thread, in.line, in.op, in.order, in.within_block},
            .space = access.space,
            .location = access.location,
            .values_agree = event.keeps_value && other.op == Op::kStore && earlier.bytes == access.mask(),
            .crosses_blocks = earlier.epoch.block != event.thread.now.block,
            .follows_a_flag = event.thread.has_polled};

  // The last block to take a ticket reads what the others wrote.
  if (event.thread.has_read_an_atomic && race.crosses_blocks && other.op == Op::kStore && in.op == Op::kLoad)
    race.follows_a_flag = true;
  const bool is_contested = in.writes() && other.writes() && in.line == other.line;
  const auto like =
      std::ranges::find_if(findings, [&](const Finding& known) { return known.race->is_like(race); });
  const auto was_preferred = [&](const Finding& finding) { return finding.is_among(preferred_threads); };
  const bool is_preferred = std::ranges::binary_search(preferred_threads, race.first.thread) &&
                            std::ranges::binary_search(preferred_threads, race.second.thread);
  if (like != findings.end() && (!is_preferred || was_preferred(*like))) {
    Race& known = like->race.value();
    if ((known.values_agree && !race.values_agree) || (race.crosses_blocks && !known.crosses_blocks)) {
      known.values_agree = known.values_agree && race.values_agree;
      known.crosses_blocks = known.crosses_blocks || race.crosses_blocks;
      like->hint = hint_for(known);
    }
  } else {
    if (like != findings.end()) findings.erase(like);
    if (findings.size() == kMostRaces) return;
    race.element = event.memory.name_of(access.address, in.type, true);
    findings.insert(is_preferred ? std::ranges::find_if_not(findings, was_preferred) : findings.end(),
                    finding_for(race, event));
  }
  if (!is_contested) return;
  for (Finding& finding : findings) {
    Race& known = finding.race.value();
    if ((known.location == race.location || known.is_like(race)) && !std::exchange(known.is_contested, true))
      finding.hint = hint_for(known);
  }
}

Finding RaceDetector::finding_for(const Race& race, const AccessEvent& event) {
  const Source& source = *event.memory.launch->program->source;
  const Race::Side &first = race.first, &second = race.second;
  return {
      .kind = "race",
      .verdict = Verdict::kRace,
      .message = fmt::format(
          "Thread {} {} {} on {}, and thread {} {} it on {}, in {} memory, with nothing to order the two.",
          first.thread, verb_of(first.op), race.element, source.name_of(first.line), second.thread,
          verb_of(second.op), source.name_of(second.line),
          race.space == Space::kShared ? "shared" : "global"),
      .hint = hint_for(race),
      .line = second.line,
      .threads = {first.thread, second.thread},
      .race = race,
      .places = {{first.line, fmt::format("thread {} {} {}", first.thread, verb_of(first.op), race.element)},
                 {second.line, fmt::format("thread {} {} it", second.thread, verb_of(second.op))}},
      .variable = event.memory.segment(event.access.address).start,
      .origin = event.memory.origin_of(event.access.address)};
}

void RaceDetector::unlink(uint32_t& link) {
  const uint32_t index = link;
  if (conflicts != nullptr) hash_ -= hash_of(records_[index]);
  link = std::exchange(records_[index].next, free_list_);
  free_list_ = index;
}

uint64_t RaceDetector::hash_of(const Record& record) {
  const Epoch& at = record.epoch;
  const uint64_t kind = mixed(record.instruction->line, static_cast<int>(record.instruction->op));
  return mixed(uint64_t{at.thread} << 32 | record.location_hash,
               (kind << 8 | record.bytes) << 32 | ((at.time << 16) + at.phase));
}

}  // namespace pixelrace::emu
