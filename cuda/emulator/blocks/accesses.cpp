// A BlockExecutor's loads, stores and atomics: where each goes, and those to shared memory.
#include <climits>

#include "cuda/emulator/blocks/block_executor.hpp"

namespace pixelrace::emu {
namespace {

size_t nonzero_bytes(Word bits) {
  for (int shift = 1; shift < 8; shift *= 2) bits |= bits >> shift;
  return std::popcount(bits & ~Word{0} / UINT8_MAX);
}

[[gnu::noinline]] void make_cells(std::vector<ConflictFilter::Cell>& cells, size_t count) {
  cells.resize(count);
}

/// Calls `visit` with a constant that is the size, so that the loop within is made for it.
template <class Visit>
void with_size(size_t bytes, const Visit& visit) {
  if (bytes == 4) return visit(std::integral_constant<size_t, 4>());
  visit(bytes);
}

}  // namespace

void BlockExecutor::access(Warp& warp, const Instruction& in, LaneGroup& group) {
  if (is_tainted(warp, in.a)) use(warp, in, in.a, group.lanes, in.is_narrow ? UINT32_MAX : ~Word{0});
  // Code as written is full of accesses to a fixed place in local memory.
  if (in.a >= kConstant && in.op != Op::kAtomic) {
    const Word address = in.address(warp.source(in.a)[0]);
    if (const size_t index = near_region_of(address); index < program_.local_regions.size()) {
      const NearRegion& region = program_.local_regions[index];
      if (!Segment{near_address(index), nullptr, region.bytes}.allows(in, address)) throw Unproven();
      ++group.pc;
      access_local(warp, in, region.offset + (address - near_address(index)), group.lanes);
      return note_garbage(warp, in);
    }
  }

  widely_vectorised([&] { access_anywhere(warp, in, group); });
  note_garbage(warp, in);
}

inline void BlockExecutor::access_anywhere(Warp& warp, const Instruction& in, LaneGroup& group) {
  LanePlaces places;
  const Segment segment = warp.locate(in, group.lanes, places);
  if (places.lanes == 0) throw Unproven();
  if (places.lanes != group.lanes) {
    warp.add_group({group.pc, group.lanes & ~places.lanes});
    group.lanes = places.lanes;
  }
  ++group.pc;
  if (segment.space == Space::kLocal) {
    const size_t start = program_.local_regions[segment.region].offset;
    if (places.pattern == LanePlaces::Pattern::kUniform)
      return access_local(warp, in, start + places.first(), places.lanes);
    return scatter_local(warp, in, start, places);
  }
  if (segment.start == state_.launch->grid_workspace)
    return access_workspace(warp, in, group, places.first());
  has_accessed_ = true;
  if (in.order != Order::kPlain) {
    if (state_.wants_determinism && in.order == Order::kAtomic) throw Unproven();
    warp.polls = warp.polls || (in.op != Op::kStore && in.decides_loop);
  }
  if (in.decides_loop && segment.space != Space::kConstant) ++deciding_reads_;
  if (in.writes()) result_->has_stored = true;
  if (segment.space != Space::kShared) return access_global(warp, in, segment, places);

  Usage& usage = shared_usages_[segment.region - kFirstSharedRegion];
  if (track(in, usage)) filter_shared(warp, in, segment, places, usage);
  if (in.writes()) return write_shared(warp, in, segment, places, usage);
  gather(in.type, warp.registers[in.d].data(), segment.data, places);
  if (usage.unwritten_bytes == 0) return set_written(warp, in.d, places.lanes);
  LaneRow missing{};
  gather(in.type, missing.data(), unwritten_shared_.data() + (segment.data - shared_.data()), places);
  set_unwritten(warp, in.d, missing.data(), places.lanes);
}

void BlockExecutor::track_all(Usage& usage) {
  usage.tracks_all = true;
  throw Restart();
}

/// Reads cannot race within the block unless it writes the same buffer between the same two barriers.
bool BlockExecutor::track(const Instruction& in, Usage& usage) {
  const uint32_t barrier = filter_.last_barrier(), now = filter_.now();
  if (usage.deferred_at >= started_at_) track_all(usage);
  if (in.writes()) {
    if (usage.read_at >= barrier || usage.cached_at >= started_at_) track_all(usage);
    usage.written_at = now;
  } else if (!usage.tracks_all && usage.written_at < (in.is_read_only ? started_at_ : barrier)) {
    usage.read_at = now;
    if (in.is_read_only && !in.is_a_fetch) usage.cached_at = now;
    return false;
  }
  const int shift = std::countr_zero(in.type.bytes);
  if (usage.cell_shift.value_or(INT_MAX) <= shift) return true;
  usage.shared_cells.clear();
  if (std::exchange(usage.cell_shift, shift)) throw Restart();
  return true;
}

[[gnu::noinline]] void BlockExecutor::suspect_race(Space space, const Instruction& in,
                                                   bool keeps_value) const {
  if (!state_.known.has_race(space, in.line, std::nullopt, keeps_value)) throw Unproven();
}

inline void BlockExecutor::filter_shared(const Warp& warp, const Instruction& in, const Segment& segment,
                                         const LanePlaces& places, Usage& usage) {
  const int shift = usage.cell_shift.value();
  if (usage.shared_cells.empty()) make_cells(usage.shared_cells, (segment.bytes >> shift) + 1);
  const ConflictFilter::Accessor accessor(filter_, warp.index, in, is_judged(in, segment.start));
  ConflictFilter::Cell* cells = usage.shared_cells.data();
  LaneMask may_race = 0;
  for (size_t cell = 0; cell < size_t{in.type.bytes} >> shift; ++cell, ++cells) {
    for (LaneMask left = places.lanes; left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      if (accessor.visit(cells[places.offsets[lane] >> shift], lane)) may_race |= 1U << lane;
    }
  }
  for_each_lane(may_race, [&](int lane) {
    const Word old = read_bytes(segment.data + places.offsets[lane], in.type.bytes);
    suspect_race(Space::kShared, in,
                 in.op == Op::kStore && old == bits_that_count(warp.source(in.b)[lane], in.type));
  });
}

[[gnu::noinline]] void BlockExecutor::write_shared(Warp& warp, const Instruction& in, const Segment& segment,
                                                   const LanePlaces& places, Usage& usage) {
  uint8_t *data = segment.data, *shadow = unwritten_shared_.data() + (data - shared_.data());
  const Word *b = warp.source(in.b), *c = warp.source(in.c);
  const LaneMask lanes = places.lanes;
  const bool is_atomic = in.op == Op::kAtomic;
  const bool is_all_written =
      usage.unwritten_bytes == 0 && !is_tainted(warp, in.b) && !is_tainted(warp, in.c);
  if (!is_atomic && is_all_written && !is_watching_) {
    ++changes_;
    return with_size(in.type.bytes, [data, b, lanes, offsets = places.offsets.data()](auto size) {
      for_each_lane(lanes, [=](int lane) { write_bytes(data + offsets[lane], b[lane], size); });
    });
  }
  const Word *in_b = unwritten(warp, in.b), *in_c = unwritten(warp, in.c);
  Word changed = 0;
  LaneRow missing;
  if (is_atomic && !is_all_written) missing.fill(0);
  with_size(in.type.bytes, [&](auto size) {
    for_each_lane(lanes, [&](int lane) {
      const Word offset = places.offsets[lane], old = read_bytes(data + offset, size);
      const Word value = is_atomic ? in.operation.one(old, b[lane], c[lane]) : b[lane];
      write_bytes(data + offset, value, size);
      changed |= old ^ value;
      if (is_atomic) warp.registers[in.d][lane] = extended(old, in.type);
      if (is_all_written) return;
      const Word before = read_bytes(shadow + offset, size);
      Word after = in_b[lane];
      if (is_atomic && (before | after | in_c[lane]) != 0) {
        missing[lane] = extended(before, in.type);
        after = in.operation.unwritten_bits({old, b[lane], c[lane]}, {before, after, in_c[lane]});
      }
      after &= low_bytes(size);
      if (before == after) return;
      write_bytes(shadow + offset, after, size);
      usage.unwritten_bytes +=
          after == 0 && before == low_bytes(size) ? -size : nonzero_bytes(after) - nonzero_bytes(before);
    });
  });
  if ((changed & low_bytes(in.type.bytes)) != 0) ++changes_;
  if (is_atomic)
    is_all_written ? set_written(warp, in.d, lanes) : set_unwritten(warp, in.d, missing.data(), lanes);
}

}  // namespace pixelrace::emu
