#pragma once

#include <algorithm>

#include "cuda/emulator/device/unwritten.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

inline bool leaves_as_it_is(const Instruction& atomic, Word old, Word b, Word c) {
  return bits_that_count(atomic.operation.one(old, b, c) ^ old, atomic.type) == 0;
}

/// A few probes tell atomicAdd(p, 0) and its like from the rest.
inline bool is_a_reading_atomic(const Instruction& in, Word b, Word c) {
  return in.op == Op::kAtomic && !in.ignores_result &&
         std::ranges::all_of(std::array<Word, 4>{0, 0x4555'5555'4555'5555, 0x2AAA'AAAA'2AAA'AAAA, b},
                             [&](Word old) { return leaves_as_it_is(in, old, b, c); });
}

/// One access to global or shared memory.
struct Access {
  const Instruction* instruction;
  Space space;
  Word address;
  /// Unlike the address, the location tells one block's shared memory from another's.
  Word location;
  uint8_t* data;
  /// The access lies at `offset` in this shadow.
  UnwrittenBytes* shadow = nullptr;
  size_t offset = 0;
  /// It is an atomic that changes nothing, such as atomicAdd(p, 0).
  bool only_reads = false;

  size_t bytes() const { return instruction->type.bytes; }
  bool writes() const { return instruction->writes(); }
  bool may_be_stale() const { return !writes() || only_reads; }
  Unwritten unwritten() const { return shadow->read(offset, bytes()); }
  bool overlaps(const Access& other) const {
    return location < other.location + other.bytes() && other.location < location + bytes();
  }
  /// Gives a bit for each of the access's bytes, within the aligned eight that hold it.
  uint8_t mask() const { return static_cast<uint8_t>(((1U << bytes()) - 1) << (address & 7)); }
};

}  // namespace pixelrace::emu
