// The inner loop: the lanes of a warp that are at one instruction run it together.
#include <algorithm>

#include "cuda/base/vector_dispatch.hpp"
#include "cuda/emulator/warps/multiprocessor.hpp"

namespace pixelrace::emu {
namespace {

/// With no more lanes than this, a loop over them beats a whole row.
constexpr int kFewLanes = 4;

/// Gives all ones or zero, which is the form that vector instructions want.
Word mask_of(LaneMask lanes, int lane) { return -(Word{lanes} >> static_cast<Word>(lane) & 1); }

void blend(Word* row, const Word* values, LaneMask lanes) {
  PR_LANES_ARE_INDEPENDENT
  for (int lane = 0; lane < kLanes; ++lane) row[lane] ^= (row[lane] ^ values[lane]) & mask_of(lanes, lane);
}

LaneMask true_lanes(const Word* predicates) {
  Word lanes = 0;
  for (Word lane = 0; lane < kLanes; ++lane) lanes |= (predicates[lane] & 1) << lane;
  return static_cast<LaneMask>(lanes);
}

template <class T>
void gather(Word* row, const uint8_t* data, const Word* offsets, LaneMask lanes, bool is_whole) {
  const auto read = [&](int lane) {
    T value{};
    std::memcpy(&value, data + offsets[lane], sizeof value);
    row[lane] = word_of(value);
  };
  if (!is_whole) return for_each_lane(lanes, read);
#pragma GCC unroll 8
  for (int lane = 0; lane < kLanes; ++lane) read(lane);
}

template <class Signed>
void gather_as(bool is_signed, Word* row, const uint8_t* data, const Word* offsets, LaneMask lanes,
               bool is_whole) {
  if (is_signed) return gather<Signed>(row, data, offsets, lanes, is_whole);
  gather<std::make_unsigned_t<Signed>>(row, data, offsets, lanes, is_whole);
}

}  // namespace

/// The lanes that are furthest behind go first, so those that a branch split meet again where it ends.
void Multiprocessor::run(Warp& warp) {
  vectorised([&] {
    while (true) {
      uint32_t lowest = UINT32_MAX, horizon = UINT32_MAX;
      for (const Group& group : warp.live_groups()) {
        if (group.wait != Wait::kNone || group.pc == lowest) continue;
        horizon = std::min(horizon, std::max(lowest, group.pc));
        lowest = std::min(lowest, group.pc);
      }
      if (lowest == UINT32_MAX) {
        if (plan_->launch->program->cooperates && pass_warp_primitives(warp)) continue;
        return;
      }
      Group chosen{lowest, 0, Wait::kNone};
      for (int i = warp.group_count - 1; i >= 0; --i) {
        if (warp.groups[i].wait != Wait::kNone || warp.groups[i].pc != lowest) continue;
        chosen.lanes |= warp.groups[i].lanes;
        warp.groups[i] = warp.groups[--warp.group_count];
      }
      run_group(warp, chosen, horizon);
    }
  });
}

// These four are inline so that they get the vector instructions of their caller.

/// Runs the group until it waits, splits, or reaches `horizon`, where other lanes are.
inline void Multiprocessor::run_group(Warp& warp, Group group, uint32_t horizon) {
  const Instruction* code = plan_->launch->program->code.data();
  const LaneMask lanes = group.lanes;
  uint64_t count = 0;
  for (; group.pc < horizon && group.lanes == lanes && group.wait == Wait::kNone; ++count) {
    const Instruction& in = code[group.pc];
    if (in.op == Op::kCompute) {
      compute(warp, in, lanes);
      ++group.pc;
    } else if (in.op == Op::kBranch) {
      const LaneMask holding = true_lanes(source(warp, in.a)), taken = lanes & (in.when ? holding : ~holding);
      const bool gives_way = in.target <= group.pc && (warp.polls || steps + count > slice_end_);
      if (taken != 0 && taken != lanes) {
        warp.groups[warp.group_count++] = {group.pc + 1, lanes & ~taken, Wait::kNone};
        if (plan_->observer != nullptr) plan_->observer->on_divergence();
      }
      group = taken == 0 ? Group{group.pc + 1, lanes, Wait::kNone}
                         : Group{in.target, taken, gives_way ? Wait::kNextRound : Wait::kNone};
    } else if (in.is_access()) {
      access(warp, in, group);
    } else if (in.op == Op::kExit) {
      warp.alive &= ~std::exchange(group.lanes, 0);
      ++exits;
    } else {
      run_rare(warp, in, group);
    }
  }
  steps += count;
  instructions += count * std::popcount(lanes);
  if (group.lanes != 0) warp.groups[warp.group_count++] = group;
}

inline void Multiprocessor::compute(const Warp& warp, const Instruction& in, LaneMask lanes) const {
  Word* result = warp.registers[in.d].data();
  const Word *a = source(warp, in.a), *b = source(warp, in.b), *c = source(warp, in.c);
  if (in.operation.row == nullptr || in.rounding || std::popcount(lanes) <= kFewLanes)
    return for_each_lane(lanes, [&](int lane) { result[lane] = computed(in, a[lane], b[lane], c[lane]); });
  if (lanes == warp.alive) return in.operation.row(result, a, b, c);
  LaneRow values;
  in.operation.row(values.data(), a, b, c);
  blend(result, values.data(), lanes);
}

inline LaneMask Multiprocessor::locate(const Warp& warp, const Instruction& in, LaneMask lanes,
                                       Segment& segment, LaneOffsets& offsets) const {
  const Word* bases = source(warp, in.a);
  const int first = std::countr_zero(lanes);
  const Word address = in.address(bases[first]);
  segment = warp.memory.segment(address);
  if (!segment.allows(in, address)) warp.memory.fault(in, address, thread_of(warp, first));
  const Word last = segment.bytes - in.type.bytes, shift = in.offset - segment.start;
  const Word width = in.is_narrow ? UINT32_MAX : ~Word{0};
  Word outside = 0, all_bits = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    const Word offset = (bases[lane] + shift) & width & mask_of(lanes, lane);
    outside |= offset | (last - offset);
    all_bits |= offset;
    offsets[lane] = offset;
  }
  if (static_cast<int64_t>(outside) < 0 || (all_bits & (in.alignment - 1)) != 0) {
    for_each_lane(lanes, [&](int lane) {
      if (!segment.allows(in, in.address(bases[lane]))) lanes &= ~(1U << lane);
    });
  }
  if (segment.space == Space::kLocal) {
    const size_t stride = plan_->launch->program->local_bytes;
    for (int lane = 0; lane < kLanes; ++lane) offsets[lane] += lane * stride;
  }
  return lanes;
}

inline void Multiprocessor::access(Warp& warp, const Instruction& in, Group& group) {
  Segment segment;
  LaneOffsets offsets;
  const LaneMask lanes = locate(warp, in, group.lanes, segment, offsets);
  const bool is_global = segment.space == Space::kGlobal;
  const uint64_t region = is_global ? uint64_t{1} << segment.region % 64 : 0;
  // A thread sees its own stores, so it waits for those that it might read.
  if (in.op == Op::kLoad ? ((warp.fresh | warp.late) & region) != 0
                         : is_global && fresh_.count == fresh_.writes.size()) {
    warp.drains = true;
    group.wait = Wait::kNextRound;
    return;
  }
  if (lanes != group.lanes) warp.groups[warp.group_count++] = {group.pc, group.lanes & ~lanes, Wait::kNone};
  group = {group.pc + 1, lanes, Wait::kNone};
  if (plan_->observer != nullptr) plan_->observer->on_access(in, segment.space, lanes, offsets);
  warp.polls = warp.polls || (in.order != Order::kPlain && in.op != Op::kStore);
  if (in.op == Op::kLoad) {
    Word* row = warp.registers[in.d].data();
    const bool is_signed = in.type.is_signed(), is_whole = lanes == ~LaneMask{0};
    if (in.type.bytes == 4) gather_as<int32_t>(is_signed, row, segment.data, offsets.data(), lanes, is_whole);
    if (in.type.bytes == 1) gather_as<int8_t>(is_signed, row, segment.data, offsets.data(), lanes, is_whole);
    if (in.type.bytes == 2) gather_as<int16_t>(is_signed, row, segment.data, offsets.data(), lanes, is_whole);
    if (in.type.bytes == 8) gather<Word>(row, segment.data, offsets.data(), lanes, is_whole);
    if (is_global && warp.traced != 0) record(warp, lanes, false, reads_);
    return;
  }
  const Word *b = source(warp, in.b), *c = source(warp, in.c);
  if (is_global) {
    PendingWrite& write = fresh_.writes[fresh_.count++];
    write.instruction = &in;
    write.warp = &warp;
    write.lanes = lanes;
    write.data = segment.data;
    write.offsets = offsets;
    write.trace.clear();
    // A strong write may not overtake the thread's own plain store to the same place.
    if (in.order != Order::kPlain && (warp.fresh & region) != 0) warp.drains = true;
    if (in.op == Op::kAtomic) return void(group.wait = Wait::kNextRound);
    std::copy_n(b, kLanes, write.values.data());
    warp.fresh |= region;
    if (warp.traced != 0) record(warp, lanes, true, write.trace);
    return;
  }
  for (LaneMask left = lanes; left != 0;) {
    const int lane = in.op == Op::kStore ? std::bit_width(left) - 1 : std::countr_zero(left);
    left ^= 1U << lane;
    uint8_t* place = segment.data + offsets[lane];
    const Word old = read_bytes(place, in.type.bytes);
    write_bytes(place, in.op == Op::kStore ? b[lane] : after_atomic(in, segment.space, old, b[lane], c[lane]),
                in.type.bytes);
    if (in.op == Op::kAtomic) warp.registers[in.d][lane] = old;
  }
}

[[gnu::noinline]] void Multiprocessor::run_rare(Warp& warp, const Instruction& in, Group& group) {
  const Program& program = *plan_->launch->program;
  const Word* a = source(warp, in.a);
  const auto memory_of = [&](int lane) {
    AddressSpace memory = warp.memory;
    memory.local += lane * program.local_bytes;
    return memory;
  };
  const int first = std::countr_zero(group.lanes);
  switch (in.op) {
    case Op::kBarrier:
    case Op::kWarpPrimitive:
      group.wait = in.op == Op::kBarrier ? Wait::kBarrier : Wait::kWarpPrimitive;
      return;
    case Op::kJump:
      if (a[first] >= program.code.size()) trap(memory_of(first), in, 0, thread_of(warp, first));
      for_each_lane(group.lanes, [&](int lane) {
        if (a[lane] == a[first]) return;
        group.lanes ^= 1U << lane;
        warp.groups[warp.group_count++] = {group.pc, 1U << lane, Wait::kNone};
      });
      group = {static_cast<uint32_t>(a[first]), group.lanes, Wait::kNone};
      // A return address that was overwritten could make a loop without a branch.
      if (++steps > slice_end_) group.wait = Wait::kNextRound;
      return;
    case Op::kFence:
      if ((warp.fresh | warp.late) != 0) {
        warp.drains = true;
        group.wait = Wait::kNextRound;
      }
      break;
    case Op::kDeclare:
      break;
    case Op::kActiveMask:
      for_each_lane(group.lanes, [&](int lane) { warp.registers[in.d][lane] = group.lanes; });
      break;
    case Op::kPrint:
      for_each_lane(group.lanes, [&](int lane) {
        warp.registers[in.d][lane] =
            print(memory_of(lane), in, a[lane], source(warp, in.b)[lane], printed_).count;
      });
      break;
    default:
      trap(memory_of(first), in, a[first], thread_of(warp, first));
  }
  ++group.pc;
}

[[gnu::noinline]] bool Multiprocessor::pass_warp_primitives(Warp& warp) {
  if (std::ranges::count(warp.live_groups(), Wait::kWarpPrimitive, &Group::wait) == 0) return false;
  WarpOperands operands;
  LaneMask waiting = 0, passing = 0;
  for (const Group& group : warp.live_groups()) {
    if (group.wait != Wait::kWarpPrimitive) continue;
    const Instruction& in = plan_->launch->program->code[group.pc];
    const Word *a = source(warp, in.a), *b = source(warp, in.b), *c = source(warp, in.c),
               *members = source(warp, in.members);
    waiting |= group.lanes;
    for_each_lane(group.lanes, [&](int lane) {
      operands[lane] = {&in, a[lane], b[lane], c[lane], static_cast<LaneMask>(members[lane])};
      if ((members[lane] >> lane & 1) == 0) refuse_absent_lane(*plan_->launch, in, thread_of(warp, lane));
    });
  }
  for_each_lane(waiting, [&](int lane) {
    const LaneMask participants =
        (passing >> lane & 1) != 0 ? 0 : participants_of(lane, operands, waiting, warp.alive);
    if (participants != 0) run_warp_primitive(operands, participants);
    passing |= participants;
  });
  for_each_lane(passing, [&](int lane) {
    warp.registers[operands[lane].instruction->d][lane] = operands[lane].d;
    warp.registers[operands[lane].instruction->e][lane] = operands[lane].e;
  });
  for (Group& group : warp.live_groups()) {
    const LaneMask moving = group.lanes & passing;
    if (moving == 0) continue;
    if (moving != group.lanes)
      warp.groups[warp.group_count++] = {group.pc, group.lanes & ~moving, group.wait};
    group = {group.pc + 1, moving, Wait::kNone};
  }
  return passing != 0;
}

}  // namespace pixelrace::emu
