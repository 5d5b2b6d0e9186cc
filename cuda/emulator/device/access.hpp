#pragma once

#include "cuda/emulator/device/unwritten.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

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
  bool writes() const { return instruction->op != Op::kLoad; }
  bool may_be_stale() const { return !writes() || only_reads; }
  Unwritten unwritten() const { return shadow->read(offset, bytes()); }
  bool overlaps(const Access& other) const {
    return location < other.location + other.bytes() && other.location < location + bytes();
  }
  /// Gives a bit for each of the access's bytes, within the aligned eight that hold it.
  uint8_t mask() const { return static_cast<uint8_t>(((1U << bytes()) - 1) << (address & 7)); }
};

}  // namespace pixelrace::emu
