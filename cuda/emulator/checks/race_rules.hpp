// Two accesses are a data race if they share a byte, at least one of them writes, neither happens before the
// other, and they are not both strong accesses whose scopes include each other's thread. That is the
// definition in the PTX ISA manual's Memory Consistency Model, under "Conflict and Data-races". The manual
// counts volatile accesses as strong. We do so only where they are used as a flag: where the store follows a
// fence, or the reader spins on it. Two volatile stores always race.
#pragma once

#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

inline bool is_strong(const Instruction& in, bool has_fenced) {
  return in.order == Order::kAtomic || (in.order == Order::kVolatile && (!in.writes() || has_fenced));
}

/// Takes two accesses that conflict, and that nothing orders.
inline bool is_a_race(const Instruction& one, const Instruction& other, bool are_strong, bool cross_blocks) {
  const bool overwrites = one.op == Op::kStore && other.op == Op::kStore && one.order == Order::kVolatile;
  const bool is_out_of_scope = (one.within_block || other.within_block) && cross_blocks;
  const bool is_a_flag = are_strong || ((one.polls || other.polls) && one.order != Order::kPlain &&
                                        other.order != Order::kPlain);
  const bool differ_in_size =
      one.op == Op::kAtomic && other.op == Op::kAtomic && one.type.bytes != other.type.bytes;
  return !is_a_flag || overwrites || is_out_of_scope || differ_in_size;
}

/// NVIDIA's libraries order their own accesses by what they know of the hardware, which PTX does not promise.
/// So two accesses are not judged if both are a library's own.
inline bool is_a_librarys_own(const Program& program, const Instruction& in, Word address) {
  const NearRegion* region = program.region_at(address);
  return (region != nullptr && region->is_of_the_groups) || (program.is_as_written && in.line == 0);
}

}  // namespace pixelrace::emu
