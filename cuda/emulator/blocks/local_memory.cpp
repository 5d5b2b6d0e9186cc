// A BlockExecutor keeps local memory in rows, so that lanes which access one place of it take a few vector
// instructions.
#include "cuda/emulator/blocks/block_executor.hpp"

namespace pixelrace::emu {
namespace {

/// Takes a value of the type from each lane's word, from this bit on.
void extract(Word* row, const Word* words, Type type, int shift, LaneMask lanes) {
  widely_vectorised([=] {
    const Word bits = low_bytes(type.bytes), sign = type.is_signed() ? bits ^ bits >> 1 : 0;
    LaneRow values;
    Word* into = lanes == kAllLanes ? row : values.data();
    PR_LANES_ARE_INDEPENDENT
    for (int lane = 0; lane < kLanes; ++lane) into[lane] = ((words[lane] >> shift & bits) ^ sign) - sign;
    if (lanes != kAllLanes) blend(row, into, lanes);
  });
}

/// Puts the low bytes of each lane's value into its word, from this bit on. Returns whether that changes any.
bool deposit(Word* words, const Word* values, size_t count, int shift, LaneMask lanes) {
  bool changes = false;
  widely_vectorised([=, &changes] {
    const Word bits = low_bytes(count) << shift;
    Word changed = 0;
    PR_LANES_ARE_INDEPENDENT
    for (int lane = 0; lane < kLanes; ++lane) {
      const Word flips = (words[lane] ^ values[lane] << shift) & bits & mask_of(lanes, lane);
      words[lane] ^= flips;
      changed |= flips;
    }
    changes = changed != 0;
  });
  return changes;
}

}  // namespace

void BlockExecutor::access_local(Warp& warp, const Instruction& in, size_t offset, LaneMask lanes) {
  if (offset % sizeof(Word) + in.type.bytes > sizeof(Word)) throw Unproven();
  if (in.op == Op::kStore)
    return write_local(warp, offset, in.type.bytes, warp.source(in.b),
                       is_tainted(warp, in.b) ? unwritten(warp, in.b) : nullptr, lanes);
  const auto slot = static_cast<Slot>(program_.registers + offset / sizeof(Word));
  const int shift = 8 * static_cast<int>(offset % sizeof(Word));
  extract(warp.registers[in.d].data(), warp.registers[slot].data(), in.type, shift,
          lanes == warp.alive ? kAllLanes : lanes);
  if (!is_tainted(warp, slot)) return set_written(warp, in.d, lanes);
  LaneRow missing;
  extract(missing.data(), unwritten(warp, slot), in.type, shift, kAllLanes);
  set_unwritten(warp, in.d, missing.data(), lanes);
}

void BlockExecutor::write_local(Warp& warp, size_t offset, size_t count, const Word* values,
                                const Word* missing, LaneMask lanes) {
  const auto slot = static_cast<Slot>(program_.registers + offset / sizeof(Word));
  const int shift = 8 * static_cast<int>(offset % sizeof(Word));
  if (deposit(warp.registers[slot].data(), values, count, shift, lanes)) {
    ++changes_;
    ++deciding_reads_;  // a loop's counter may lie here
  }
  if (missing == nullptr && (count == sizeof(Word) || !is_tainted(warp, slot)))
    return set_written(warp, slot, lanes);
  if (count == sizeof(Word)) return set_unwritten(warp, slot, missing, lanes);
  LaneRow after = is_tainted(warp, slot) ? warp.unwritten[slot] : state_.constants[0];
  deposit(after.data(), missing != nullptr ? missing : state_.constants[0].data(), count, shift, lanes);
  set_unwritten(warp, slot, after.data(), lanes);
}

/// Each lane has its own index into a local array.
void BlockExecutor::scatter_local(Warp& warp, const Instruction& in, size_t start, const LanePlaces& places) {
  LaneRow missing{};
  Word any_missing = 0;
  const Word *values = warp.source(in.b), *given = unwritten(warp, in.b);
  for_each_lane(places.lanes, [&](int lane) {
    const size_t offset = start + places.offsets[lane], within = offset % sizeof(Word);
    if (within + in.type.bytes > sizeof(Word)) throw Unproven();
    const auto slot = static_cast<Slot>(program_.registers + offset / sizeof(Word));
    Word& word = warp.registers[slot][lane];
    if (in.op == Op::kLoad) {
      warp.registers[in.d][lane] = extended(word >> 8 * within, in.type);
      any_missing |= missing[lane] = extended(unwritten(warp, slot)[lane] >> 8 * within, in.type);
      return;
    }
    const Word bits = low_bytes(in.type.bytes) << 8 * within,
               flips = (word ^ values[lane] << 8 * within) & bits;
    word ^= flips;
    changes_ += flips != 0 ? 1 : 0;
    deciding_reads_ += flips != 0 ? 1 : 0;
    if (given[lane] == 0 && !is_tainted(warp, slot)) return;
    if (std::exchange(warp.is_tainted[slot], 1) == 0) warp.unwritten[slot].fill(0);
    Word& own = warp.unwritten[slot][lane];
    own ^= (own ^ given[lane] << 8 * within) & bits;
  });
  if (in.op == Op::kStore) return;
  any_missing != 0 ? set_unwritten(warp, in.d, missing.data(), places.lanes)
                   : set_written(warp, in.d, places.lanes);
}

}  // namespace pixelrace::emu
