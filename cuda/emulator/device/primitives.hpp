// Warp primitives, `printf` and failures, which both executors share.
#pragma once

#include <cfenv>

#include "cuda/emulator/device/address_space.hpp"

namespace pixelrace::emu {

inline Word computed(const Instruction& in, Word a, Word b, Word c) {
  if (!in.rounding) return in.operation.one(a, b, c);
  std::fesetround(*in.rounding);
  const Word result = in.operation.one(a, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}

/// Says whether a loop's counter can never equal its end. Adding the step never changes the bits below its
/// lowest one, even as the counter wraps round.
inline bool steps_over_its_end(const Loop& loop, Word counter, Word step, Word end) {
  return ((counter ^ end) & ((step & -step) - 1) & loop.deciders[0].bits_that_count) != 0;
}

/// The library puts 32 less the width into these bits of a shuffle's c.
inline bool has_a_bad_width(const Instruction& in, Word c) {
  return in.primitive >= WarpPrimitive::kUp && in.primitive <= WarpPrimitive::kIndex && in.is_in_library &&
         !std::has_single_bit(kLanes - (c >> 8 & 0xFF));
}

/// Gives the lane that a shuffle reads, or -1 if that is out of its range, so that the lane keeps its own
/// value.
inline int source_of_shuffle(WarpPrimitive kind, int lane, Word b, Word c) {
  const int step = static_cast<int>(b & 31), segment = static_cast<int>(c >> 8 & 31);
  const int first = lane & segment, bound = first | static_cast<int>(c & 31 & ~segment);
  const int source = kind == WarpPrimitive::kUp          ? lane - step
                     : kind == WarpPrimitive::kDown      ? lane + step
                     : kind == WarpPrimitive::kButterfly ? lane ^ step
                                                         : first | (step & ~segment);
  return (kind == WarpPrimitive::kUp ? source >= bound : source <= bound) ? source : -1;
}

inline Word result_of_vote(WarpPrimitive kind, LaneMask votes, LaneMask participants) {
  if (kind == WarpPrimitive::kBallot) return votes;
  const bool all = votes == participants, any = votes != 0;
  return (kind == WarpPrimitive::kAll ? all : kind == WarpPrimitive::kAny ? any : all || !any) ? 1 : 0;
}

/// These are one lane's operands and results at a warp primitive.
struct LaneOperands {
  const Instruction* instruction = nullptr;
  Word a = 0, b = 0, c = 0;
  LaneMask members = 0;
  Word d = 0, e = 0;
  /// A shuffle took d from this lane.
  int source = 0;
};
using WarpOperands = std::array<LaneOperands, kLanes>;

/// Gives the living members of `lane`'s mask if all of them wait with the same mask and primitive, and
/// otherwise no lanes.
LaneMask participants_of(int lane, const WarpOperands& operands, LaneMask waiting, LaneMask alive);
/// Sets d and e of the participants. A shuffle from any other lane gives 0.
void run_warp_primitive(WarpOperands& operands, LaneMask participants);

struct Printed {
  /// It took this many values, which end at this address.
  Word count, end;
};
/// Appends what `printf` would, up to the limit.
Printed print(const AddressSpace& memory, const Instruction& call, Word format, Word values,
              std::string& output, size_t most_bytes = kMaxPrintedBytes);
[[noreturn]] void trap(const AddressSpace& memory, const Instruction& in, Word assertion, uint64_t thread);
[[noreturn]] void refuse_absent_lane(const Launch& launch, const Instruction& in, uint64_t thread);

/// A thread that waits at a barrier or a warp primitive.
struct Waiter {
  uint64_t thread;
  const Instruction* at;
};
/// Says whether threads at these two barriers, which have one number, may pass together.
bool barriers_match(const Program& program, const Instruction& one, const Instruction& other);
constexpr std::string_view kEndOfADeadlock = ", so neither can go on";
/// Gives the error for two threads of a block that wait for each other in different places.
KernelError deadlock_of(const Launch& launch, const Waiter& one, const Waiter& other);

}  // namespace pixelrace::emu
