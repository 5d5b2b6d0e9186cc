// A BlockExecutor's accesses to global and constant memory.
#include "cuda/emulator/blocks/block_executor.hpp"

namespace pixelrace::emu {
namespace {

constexpr uint32_t kPollsOfOneValue = 64;
constexpr size_t kMostDeferredAtomics = 1 << 20;
constexpr size_t kLine = WriteBuffer::kLineBytes;

template <class T>
void pack(uint8_t* bytes, const Word* values) {
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const auto value = static_cast<T>(values[lane]);
    std::memcpy(bytes + lane * sizeof value, &value, sizeof value);
  }
}

}  // namespace

[[gnu::noinline]] void BlockExecutor::access_global(Warp& warp, const Instruction& in, const Segment& segment,
                                                    const LanePlaces& places) {
  auto& [region, latest] = latest_usages_[&in - program_.code.data()];
  if (latest == nullptr || region != segment.region) latest = &global_usages_[region = segment.region];
  Usage& usage = *latest;

  bool only_reads = in.op == Op::kAtomic;
  for (LaneMask left = places.lanes; only_reads && left != 0; left &= left - 1)
    only_reads = is_a_reading_atomic(in, warp.source(in.b)[std::countr_zero(left)],
                                     warp.source(in.c)[std::countr_zero(left)]);
  const bool is_deferred = in.op == Op::kAtomic && defer(warp, in, segment, places, usage);
  const bool is_tracked = !is_deferred && track(in, usage);
  const LogEntry logged{
      {{0, first_thread_of(warp)}, &in, segment.region, touch_of(in, only_reads), is_strong(in, false)},
      0,
      in.op != Op::kStore && !is_deferred};
  Leftover left;
  widely_vectorised([&] {
    log_.add(logged, places);
    if (in.op == Op::kLoad) gather(in.type, warp.registers[in.d].data(), segment.data, places);
    if (is_tracked || (!is_deferred && usage.written_at >= started_at_))
      left = access_pieces(warp, in, segment, places, usage, is_tracked);
  });
  if (state_.trace != nullptr) trace(warp, in, segment, places, left.may_race);
  if (is_deferred) return;
  usage.used_at = filter_.now();
  if (in.writes() && !state_.global[segment.region].shadow.is_clean())
    result_->writes.may_change_shadows = true;

  if (in.op == Op::kLoad) {
    set_written(warp, in.d, places.lanes);
    const UnwrittenBytes& shadow = state_.global[segment.region].shadow;
    const bool is_clean =
        shadow.is_clean() ||
        (places.pattern != LanePlaces::Pattern::kScattered && shadow.is_clean_at(places.first()) &&
         shadow.is_clean_at(places.offsets[std::bit_width(places.lanes) - 1]));
    for_each_lane(is_clean ? 0 : places.lanes & ~left.from_lines, [&](int lane) {
      left.singly |= shadow.is_clean_at(places.offsets[lane]) ? 0 : 1U << lane;
    });
  }
  if (left.singly != 0) access_lanes(warp, in, segment, places, left.singly, left.may_race);
  if (in.decides_loop && in.bypasses_cache() && in.op != Op::kStore) note_poll(warp, in, places);
}

bool BlockExecutor::defer(Warp& warp, const Instruction& in, const Segment& segment, const LanePlaces& places,
                          Usage& usage) {
  if (!in.ignores_result || in.c != kZeroSlot || usage.tracks_all) return false;
  if (usage.used_at >= started_at_ ||
      (usage.deferred_at >= started_at_ && usage.deferred_bytes != in.type.bytes) ||
      tainted_lanes(warp, in.b, places.lanes, low_bytes(in.type.bytes)) != 0 ||
      result_->writes.deferred() > kMostDeferredAtomics)
    track_all(usage);
  usage.deferred_at = filter_.now();
  usage.deferred_bytes = in.type.bytes;
  ++changes_;
  const UnwrittenBytes& shadow = state_.global[segment.region].shadow;
  for_each_lane(places.lanes, [&](int lane) {
    if (shadow.read(places.offsets[lane], in.type.bytes).bits != 0) track_all(usage);
    result_->writes.defer(in, segment.data + places.offsets[lane], warp.source(in.b)[lane]);
  });
  return true;
}

inline BlockExecutor::Leftover BlockExecutor::access_pieces(Warp& warp, const Instruction& in,
                                                            const Segment& segment, const LanePlaces& places,
                                                            const Usage& usage, bool is_tracked) {
  const size_t size = in.type.bytes, size_shift = std::countr_zero(size);
  const bool judges = is_judged(in, segment.start), is_store = in.op == Op::kStore;
  const bool only_copies = in.op == Op::kLoad || (is_store && !is_watching_ && !is_tainted(warp, in.b));
  std::array<uint8_t, sizeof(LaneRow)> packed;
  if (is_store && only_copies) {
    if (size == 1) pack<uint8_t>(packed.data(), warp.source(in.b));
    if (size == 2) pack<uint16_t>(packed.data(), warp.source(in.b));
    if (size == 4) pack<uint32_t>(packed.data(), warp.source(in.b));
    if (size == 8) pack<Word>(packed.data(), warp.source(in.b));
    ++changes_;
  }
  const Word following =
      places.pattern == LanePlaces::Pattern::kConsecutive ? kAllLanes : places.following(size);
  LaneMask singly = 0, may_race = 0, from_lines = 0;
  for (LaneMask left = places.lanes; left != 0;) {
    const int lane = std::countr_zero(left);
    const size_t offset = places.offsets[lane], at = offset % kLine;
    if (at + size > kLine) throw Unproven();
    const int count =
        std::min(1 + std::countr_one(following >> lane >> 1), static_cast<int>((kLine - at) >> size_shift));
    const LaneMask lanes = first_lanes(count) << lane;
    left &= ~lanes;
    const Word address = segment.start + offset - at;
    const uint32_t index = is_tracked ? lines_.find_or_add(address) : lines_.find(address);
    if (index == TouchedLines::kNone) continue;
    WriteBuffer::Line& line = result_->writes.lines[index];
    const uint64_t bytes = WriteBuffer::bits_for(at, size * count);
    if (is_tracked) {
      may_race |= lines_.claim(index, {at, warp.index, lane, count}, in, judges, *usage.cell_shift);
      if (program_.uses_read_only_cache) note_cached(line, in, bytes, judges);
    }
    const uint64_t own = line.written & bytes;
    // Of several stores to one place the last must win, so none may overtake one that goes singly.
    if (may_race != 0 || line.unwritten != 0 || !only_copies ||
        (is_store ? singly != 0 : own != 0 && own != bytes)) {
      singly |= lanes;
    } else if (!is_store && own != 0) {
      Word* row = &warp.registers[in.d][lane];
      if (size == 4 && !in.type.is_signed()) {
        unpack<uint32_t>(row, &line.bytes[at], count);
      } else if (size == 4) {
        unpack<int32_t>(row, &line.bytes[at], count);
      } else {
        for (int each = 0; each < count; ++each)
          row[each] = extended(read_bytes(&line.bytes[at + each * size], size), in.type);
      }
      from_lines |= lanes;
    } else if (is_store) {
      if (bytes == ~uint64_t{0}) {
        std::memcpy(line.bytes.data(), &packed[lane * size], kLine);
      } else {
        std::memcpy(&line.bytes[at], &packed[lane * size], size * count);
      }
      line.written |= bytes;
    }
  }
  return {singly, may_race, from_lines};
}

[[gnu::noinline]] void BlockExecutor::access_lanes(Warp& warp, const Instruction& in, const Segment& segment,
                                                   const LanePlaces& places, LaneMask lanes,
                                                   LaneMask may_race) {
  WriteBuffer& buffer = result_->writes;
  const UnwrittenBytes& shadow = state_.global[segment.region].shadow;
  const Word *b = warp.source(in.b), *c = warp.source(in.c), *in_b = unwritten(warp, in.b),
             *in_c = unwritten(warp, in.c);
  const size_t size = in.type.bytes;
  const bool reads = in.op != Op::kStore;
  LaneRow missing{};
  Word any_missing = 0, line_address = 0;
  uint32_t index = TouchedLines::kNone;
  for_each_lane(lanes, [&](int lane) {
    const size_t offset = places.offsets[lane], at = offset % kLine;
    if (segment.start + offset - at != line_address)
      index = lines_.find(line_address = segment.start + offset - at);
    const uint64_t bytes = WriteBuffer::bits_for(at, size),
                   own = index != TouchedLines::kNone ? buffer.lines[index].written & bytes : 0;
    Word old = own == bytes ? 0 : read_bytes(segment.data + offset, size);
    Word before = own == bytes || !reads ? 0 : shadow.read(offset, size).bits;
    if (own != 0) buffer.overlay(buffer.lines[index], at, size, old, before);
    if ((may_race >> lane & 1) != 0)
      suspect_race(Space::kGlobal, in, !reads && old == bits_that_count(b[lane], in.type));
    if (reads) {
      warp.registers[in.d][lane] = extended(old, in.type);
      any_missing |= missing[lane] = extended(before, in.type);
    }
    if (in.op == Op::kLoad) return;

    const Word value = reads ? after_atomic(in, Space::kGlobal, old, b[lane], c[lane]) : b[lane];
    Unwritten left{in_b[lane]};
    if (reads && (before | in_b[lane] | in_c[lane]) != 0)
      left.bits = in.operation.unwritten_bits({old, b[lane], c[lane]}, {before, in_b[lane], in_c[lane]});
    if ((left.bits &= low_bytes(size)) != 0) left.origin = origin_of_store(in, left.bits);
    buffer.write(buffer.lines[index], at, value, left, size);
    changes_ += bits_that_count(old ^ value, in.type) != 0 ? 1 : 0;
  });
  has_users_garbage_ = has_users_garbage_ || any_missing != 0;
  if (reads)
    any_missing != 0 ? set_unwritten(warp, in.d, missing.data(), lanes) : set_written(warp, in.d, lanes);
}

[[gnu::noinline]] void BlockExecutor::trace(const Warp& warp, const Instruction& in, const Segment& segment,
                                            const LanePlaces& places, LaneMask may_race) {
  constexpr size_t kSamplesOfABlock = 1 << 13;
  const uint32_t first_thread = first_thread_of(warp);
  const auto add = [&](AccessRuns& runs, LaneMask lanes) {
    for_each_lane(lanes, [&](int lane) {
      runs.add(run_of(program_, in, segment.region, places.offsets[lane], first_thread + lane));
    });
  };
  auto& [writes, samples, races] = result_->traced;
  if (in.writes()) add(writes, places.lanes);
  if (samples.list.size() < kSamplesOfABlock && is_sampled(*state_.launch, block_))
    add(samples, places.lanes);
  add(races, may_race);
}

void BlockExecutor::note_cached(WriteBuffer::Line& line, const Instruction& in, uint64_t bytes,
                                bool judges) const {
  if (in.is_read_only && !in.is_a_fetch) line.cached |= bytes;
  if (in.is_read_only || in.writes()) line.is_judged = line.is_judged || judges;
  const uint64_t others = in.is_read_only ? line.written : in.writes() ? line.cached : 0;
  if ((others & bytes) != 0 && line.is_judged && !state_.known.has_a_cached_write) throw Unproven();
}

[[gnu::noinline]] uint32_t BlockExecutor::origin_of_store(const Instruction& in, Word bits) const {
  const auto known = state_.known.origins.find({&in, bits});
  if (known == state_.known.origins.end()) throw Unproven();
  return known->second;
}

/// Blocks run one after the other here, so a flag that stays as it is will never be set.
void BlockExecutor::note_poll(Warp& warp, const Instruction& in, const LanePlaces& places) {
  const Word value = warp.registers[in.d][std::countr_zero(places.lanes)];
  if (warp.poll.address != places.first() || warp.poll.value != value) warp.poll = {places.first(), value, 0};
  if (++warp.poll.count == kPollsOfOneValue) throw Unproven();
}

}  // namespace pixelrace::emu
