// How a BlockExecutor follows unwritten bits through registers. It keeps no origins, since it explains
// nothing.
#include "cuda/emulator/blocks/block_executor.hpp"

namespace pixelrace::emu {

LaneMask BlockExecutor::tainted_lanes(const Warp& warp, Slot slot, LaneMask lanes, Word bits) const {
  return is_tainted(warp, slot) ? lanes & lanes_with(warp.unwritten[slot].data(), bits) : 0;
}

void BlockExecutor::set_unwritten(Warp& warp, Slot slot, const Word* bits, LaneMask lanes) {
  const Word* before = unwritten(warp, slot);
  const LaneMask kept = warp.alive & ~lanes;
  Word* row = warp.unwritten[slot].data();
  Word any = 0;
  widely_vectorised([&any, row, bits, before, lanes, kept] {
    Word found = 0;
    PR_LANES_ARE_INDEPENDENT
    for (int lane = 0; lane < kLanes; ++lane)
      found |= row[lane] = (bits[lane] & mask_of(lanes, lane)) | (before[lane] & mask_of(kept, lane));
    any = found;
  });
  set_tainted(warp, slot, any != 0);
}

/// Call it before the instruction's own result, which may take the place of an operand.
void BlockExecutor::spread(Warp& warp, const Instruction& in, LaneMask lanes) {
  const Operation& operation = in.operation;
  const Word *a = warp.source(in.a), *b = warp.source(in.b), *c = warp.source(in.c);
  const Word *in_a = unwritten(warp, in.a), *in_b = unwritten(warp, in.b), *in_c = unwritten(warp, in.c);
  LaneRow bits{};
  // Copying a struct with padding comes this way.
  const bool only_moves = operation.spread == Spread::kMovesTwo ||
                          (operation.spread == Spread::kMovesOne && !is_tainted(warp, in.b));
  if (only_moves && !is_tainted(warp, in.c) && operation.row != nullptr) {
    operation.row(bits.data(), in_a, operation.spread == Spread::kMovesOne ? b : in_b, c);
  } else {
    const Word every = ~Word{0};
    const LaneMask tainted = tainted_lanes(warp, in.a, lanes, every) |
                             tainted_lanes(warp, in.b, lanes, every) |
                             tainted_lanes(warp, in.c, lanes, every);
    for_each_lane(tainted, [&](int lane) {
      bits[lane] =
          operation.unwritten_bits({a[lane], b[lane], c[lane]}, {in_a[lane], in_b[lane], in_c[lane]});
    });
  }
  set_unwritten(warp, in.d, bits.data(), lanes);
}

void BlockExecutor::spread_across(Warp& warp, const WarpOperands& operands, LaneMask participants) {
  const Instruction& in = *operands[std::countr_zero(participants)].instruction;
  const bool is_a_shuffle = in.primitive <= WarpPrimitive::kIndex;
  // It is rare for lanes to meet at different instructions, or to choose by unwritten values.
  bool is_usual = (tainted_lanes(warp, in.b, participants, UINT32_MAX) |
                   tainted_lanes(warp, in.c, participants, UINT32_MAX)) == 0;
  const Word* given = unwritten(warp, in.a);
  LaneRow bits{};
  Word any = 0;
  for_each_lane(participants, [&](int lane) {
    const LaneOperands& own = operands[lane];
    is_usual = is_usual && own.instruction == &in && !has_a_bad_width(in, own.c);
    const bool is_absent = is_a_shuffle && (participants >> own.source & 1) == 0;
    has_users_garbage_ = has_users_garbage_ || (is_absent && in.line != 0);
    any |= bits[lane] = is_absent ? ~Word{0} : given[is_a_shuffle ? own.source : lane];
  });
  const bool is_a_vote = !is_a_shuffle && in.primitive <= WarpPrimitive::kBallot;
  if (!is_usual || (!is_a_shuffle && (is_a_vote ? any & 1 : extended(any, in.type)) != 0)) throw Unproven();
  if (is_a_shuffle && any != 0) {
    set_unwritten(warp, in.d, bits.data(), participants);
  } else {
    set_written(warp, in.d, participants);
  }
  set_written(warp, in.e, participants);
}

void BlockExecutor::declare(Warp& warp, const Instruction& in, LaneMask lanes) {
  LaneRow garbage, every;
  garbage.fill(~Word{0} / UINT8_MAX * state_.garbage);
  every.fill(~Word{0});
  if (in.a == kZeroSlot) {
    has_users_garbage_ = has_users_garbage_ || in.line != 0;
    blend(warp.registers[in.d].data(), garbage.data(), lanes);
    return set_unwritten(warp, in.d, every.data(), lanes);
  }
  const Word* addresses = warp.source(in.a);
  while (lanes != 0) {
    const Word address = addresses[std::countr_zero(lanes)];
    LaneMask alike = 0;
    for_each_lane(lanes, [&](int lane) { alike |= addresses[lane] == address ? 1U << lane : 0; });
    lanes &= ~alike;
    const Segment segment = warp.memory.segment(address);
    const Word within = address - segment.start;
    if (segment.space != Space::kLocal || within > segment.bytes || in.offset > segment.bytes - within)
      throw Unproven();
    const size_t begin = program_.local_regions[segment.region].offset + within, end = begin + in.offset;
    for (size_t at = begin, count = 0; at < end; at += count) {
      count = std::min(end - at, sizeof(Word) - at % sizeof(Word));
      write_local(warp, at, count, garbage.data(), every.data(), alike);
    }
  }
}

[[gnu::noinline]] void BlockExecutor::use(const Warp& warp, const Instruction& in, Slot slot, LaneMask lanes,
                                          Word bits) const {
  const bool is_a_librarys_own = !has_users_garbage_ && !is_judged(in, 0);
  if (!is_a_librarys_own && tainted_lanes(warp, slot, lanes, bits) != 0 && !state_.known.uses.contains(&in))
    throw Unproven();
}

}  // namespace pixelrace::emu
