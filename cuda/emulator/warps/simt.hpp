// What the executors that take a warp at a time have in common: lanes that split, join and wait for each
// other.
#pragma once

#include <algorithm>

#include "cuda/emulator/device/primitives.hpp"
#include "cuda/emulator/warps/rows.hpp"

namespace pixelrace::emu {

enum class Wait : uint8_t { kNone, kNextRound, kBarrier, kWarpPrimitive, kGrid };

/// The lanes of a warp that are at one instruction.
struct LaneGroup {
  uint32_t pc;
  LaneMask lanes;
  Wait wait = Wait::kNone;
};

struct SimtWarp {
  /// With no more lanes than this, a loop over them beats a whole row.
  static constexpr int kFewLanes = 4;

  LaneRow* registers = nullptr;
  const LaneRow* constants = nullptr;
  AddressSpace memory;
  LaneMask alive = 0;
  int group_count = 0;
  std::array<LaneGroup, kLanes> groups{};

  const Word* source(Slot slot) const {
    return (slot >= kConstant ? constants[slot - kConstant] : registers[slot]).data();
  }
  std::span<LaneGroup> live_groups() { return {groups.data(), static_cast<size_t>(group_count)}; }
  /// Copying it as a whole would have to wait for the stores of its members.
  void add_group(const LaneGroup& group) {
    LaneGroup& added = groups[group_count++];
    added.pc = group.pc;
    added.wait = group.wait;
    added.lanes = group.lanes;
  }

  /// Sets the special registers as for the first block, since most are the same in every one.
  void set_lane_specials(const Launch& launch, uint32_t first_thread) const {
    for (const Special& special : launch.program->specials) {
      for (int lane = 0; lane < kLanes && special.slot < kConstant; ++lane)
        registers[special.slot][lane] =
            launch.value_of(special, 0, (first_thread + lane) % launch.block_threads());
    }
  }

  /// Takes out the lanes that are furthest behind, so that those which a branch split meet again where it
  /// ends. They may run up to `horizon`, where others are. There are no lanes if all wait.
  LaneGroup take_group(uint32_t& horizon) {
    uint32_t lowest = horizon = UINT32_MAX;
    for (const LaneGroup& group : live_groups()) {
      if (group.wait != Wait::kNone || group.pc == lowest) continue;
      horizon = std::min(horizon, std::max(lowest, group.pc));
      lowest = std::min(lowest, group.pc);
    }
    LaneMask lanes = 0;
    for (int i = group_count - 1; i >= 0; --i) {
      if (groups[i].wait != Wait::kNone || groups[i].pc != lowest) continue;
      lanes |= groups[i].lanes;
      if (i != --group_count) groups[i] = groups[group_count];
    }
    return {lowest, lanes};
  }

  /// Goes on until all lanes wait or have ended. `pass` lets those at warp primitives go, and says if any
  /// could.
  template <class RunGroup, class Pass>
  void run(const RunGroup& run_group, const Pass& pass) {
    widely_vectorised([&] {
      while (true) {
        uint32_t horizon = 0;
        if (const LaneGroup group = take_group(horizon); group.lanes != 0) {
          run_group(group, horizon);
        } else if (!memory.launch->program->cooperates || !pass()) {
          return;
        }
      }
    });
  }

  void compute(const Instruction& in, LaneMask lanes) const {
    Word* result = registers[in.d].data();
    const Word *a = source(in.a), *b = source(in.b), *c = source(in.c);
    if (in.operation.row == nullptr || in.rounding || std::popcount(lanes) <= kFewLanes)
      return for_each_lane(lanes, [&](int lane) { result[lane] = computed(in, a[lane], b[lane], c[lane]); });
    if (lanes == alive) return in.operation.row(result, a, b, c);
    LaneRow values;
    in.operation.row(values.data(), a, b, c);
    blend(result, values.data(), lanes);
  }

  /// Runs the arithmetic from `pc` on, and returns where that ends, or else `horizon`.
  uint32_t compute_from(const Instruction* code, uint32_t pc, uint32_t horizon, LaneMask lanes) const {
    LaneRow* const own = registers;
    // A constant's slot lies this far past its row. Indexing spares a branch that no processor could predict.
    const std::array<uintptr_t, 2> bases{
        reinterpret_cast<uintptr_t>(own),
        reinterpret_cast<uintptr_t>(constants) - uintptr_t{kConstant} * sizeof(LaneRow)};
    const auto row_of = [&](Slot slot) {
      return std::bit_cast<const Word*>(bases[slot / kConstant] + uintptr_t{slot} * sizeof(LaneRow));
    };
    const bool takes_rows = lanes == alive && std::popcount(lanes) > kFewLanes;
    for (const Instruction* in = code + pc; in->op == Op::kCompute && pc < horizon; ++pc, ++in) {
      if (takes_rows && in->operation.row != nullptr && !in->rounding) {
        in->operation.row(own[in->d].data(), row_of(in->a), row_of(in->b), row_of(in->c));
      } else {
        compute(*in, lanes);
      }
    }
    return pc;
  }

  /// Returns the lanes that take the branch, and leaves the group with those if there are any.
  LaneMask branch(const Instruction& in, LaneGroup& group) {
    const LaneMask holding = in.a == kZeroSlot ? 0 : true_lanes(source(in.a));
    const LaneMask taken = group.lanes & (in.when ? holding : ~holding);
    if (taken == 0) {
      ++group.pc;
    } else if (taken == group.lanes) {
      group.pc = in.target;
    } else {
      add_group({group.pc + 1, group.lanes & ~taken});
      group = {in.target, taken};
    }
    return taken;
  }

  /// Leaves the group with the lanes that go where its first one does.
  void jump(const Instruction& in, LaneGroup& group) {
    const Word* targets = source(in.a);
    const Word first = targets[std::countr_zero(group.lanes)];
    for_each_lane(group.lanes, [&](int lane) {
      if (targets[lane] == first) return;
      group.lanes ^= 1U << lane;
      add_group({group.pc, 1U << lane});
    });
    group.pc = static_cast<uint32_t>(first);
  }

  /// Finds the lanes whose accesses the first lane's segment allows. There are none if that lane's own is a
  /// fault.
  Segment locate(const Instruction& in, LaneMask lanes, LanePlaces& places) const {
    const Word* bases = source(in.a);
    const Word given = in.address(bases[std::countr_zero(lanes)]), address = memory.on_device(given);
    const Segment segment = memory.segment(address);
    places.lanes = 0;
    if (!segment.allows(in, address)) return segment;

    const Word first = address - segment.start, last = segment.bytes - in.type.bytes,
               size_shift = std::countr_zero(in.type.bytes);
    const Word shift = in.offset + first - given, width = in.is_narrow ? UINT32_MAX : ~Word{0};
    // The highest bit of a difference says that the lane is out of bounds.
    constexpr Word kOutside = Word{1} << 63;
    LaneRow differences, gaps;
    PR_LANES_ARE_INDEPENDENT
    for (int lane = 0; lane < kLanes; ++lane) {
      const Word offset = (bases[lane] + shift) & width;
      differences[lane] = (offset ^ first) | ((last - offset) & kOutside);
      gaps[lane] = offset ^ (first + (Word{static_cast<uint32_t>(lane)} << size_shift));
      places.offsets[lane] = offset;
    }
    lanes &= ~lanes_with(differences.data(), kOutside | (in.alignment - 1));
    places.lanes = lanes;
    places.pattern = (lanes_with(differences.data(), ~Word{0}) & lanes) == 0 ? LanePlaces::Pattern::kUniform
                     : lanes == kAllLanes && lanes_with(gaps.data(), ~Word{0}) == 0
                         ? LanePlaces::Pattern::kConsecutive
                         : LanePlaces::Pattern::kScattered;
    return segment;
  }

  /// Lets those lanes go on whose partners have all come, and calls `passed` with each set of them before it
  /// has its results. Returns whether any could. Lane 0 is the launch's thread `first_thread`.
  template <class Passed>
  bool pass_warp_primitives(uint64_t first_thread, const Passed& passed) {
    if (std::ranges::count(live_groups(), Wait::kWarpPrimitive, &LaneGroup::wait) == 0) return false;
    WarpOperands operands;
    LaneMask waiting = 0, passing = 0;
    for (const LaneGroup& group : live_groups()) {
      if (group.wait != Wait::kWarpPrimitive) continue;
      const Instruction& in = memory.launch->program->code[group.pc];
      const Word *a = source(in.a), *b = source(in.b), *c = source(in.c), *members = source(in.members);
      waiting |= group.lanes;
      for_each_lane(group.lanes, [&](int lane) {
        operands[lane] = {&in, a[lane], b[lane], c[lane], static_cast<LaneMask>(members[lane])};
        if ((members[lane] >> lane & 1) == 0) refuse_absent_lane(*memory.launch, in, first_thread + lane);
      });
    }
    for_each_lane(waiting, [&](int lane) {
      const LaneMask participants =
          (passing >> lane & 1) != 0 ? 0 : participants_of(lane, operands, waiting, alive);
      if (participants == 0) return;
      run_warp_primitive(operands, participants);
      passed(operands, participants);
      passing |= participants;
    });
    for_each_lane(passing, [&](int lane) {
      registers[operands[lane].instruction->d][lane] = operands[lane].d;
      registers[operands[lane].instruction->e][lane] = operands[lane].e;
    });
    for (LaneGroup& group : live_groups()) {
      const LaneMask moving = group.lanes & passing;
      if (moving == 0) continue;
      if (moving != group.lanes) add_group({group.pc, group.lanes & ~moving, group.wait});
      group = {group.pc + 1, moving};
    }
    return passing != 0;
  }
};

}  // namespace pixelrace::emu
