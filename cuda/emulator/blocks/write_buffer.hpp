// What a block has written to global memory, kept aside until the block is known to be right.
#pragma once

#include "cuda/emulator/device/address_space.hpp"

namespace pixelrace::emu {

class WriteBuffer {
 public:
  static constexpr size_t kLineBytes = 64;

  struct Line {
    Word address;
    /// These have a bit for each byte that the block has written, or has read through the read-only cache.
    uint64_t written, cached;
    /// If any written value has unwritten bits, this counts from 1 in a list of those.
    uint32_t unwritten : 31;
    /// Not all of those accesses are a library's own.
    bool is_judged : 1;
    std::array<uint8_t, kLineBytes> bytes;
  };

  static uint64_t bits_for(size_t at, size_t count) { return ~uint64_t{0} >> (kLineBytes - count) << at; }

  void clear() {
    may_change_shadows = false;
    lines.clear();
    unwritten_.clear();
    atomics_.clear();
  }
  size_t bytes() const { return lines.size() * sizeof(Line) + atomics_.size() * sizeof(Atomic); }

  void write(Line& line, size_t at, Word value, Unwritten missing, size_t count) {
    write_bytes(&line.bytes[at], value, count);
    line.written |= bits_for(at, count);
    if (missing.bits != 0 || line.unwritten != 0) write_unwritten(line, at, missing, count);
  }
  /// Puts those bytes into the value, and into its unwritten bits, that the block has written itself.
  void overlay(const Line& line, size_t at, size_t count, Word& value, Word& missing) const {
    if (line.unwritten != 0 || (bits_for(at, count) & ~line.written) != 0)
      return overlay_bytes(line, at, count, value, missing);
    value = read_bytes(&line.bytes[at], count);
    missing = 0;
  }

  /// An atomic whose result no one reads takes effect in do_atomics(), so that blocks which share a counter
  /// can still run side by side.
  void defer(const Instruction& atomic, uint8_t* place, Word operand) {
    atomics_.push_back({&atomic, place, operand});
  }
  size_t deferred() const { return atomics_.size(); }

  /// Says whether memory holds all these values already.
  bool changes_nothing(std::span<Allocation> global) const;
  /// Lands the stores of blocks that share no byte, on all cores.
  static void land(std::span<const WriteBuffer* const> buffers, std::span<Allocation> global);
  void do_atomics() const;

  std::vector<Line> lines;
  /// It has unwritten bits, or writes to a buffer that has some.
  bool may_change_shadows = false;

 private:
  struct Atomic {
    const Instruction* instruction;
    uint8_t* place;
    Word operand;
  };

  void write_unwritten(Line& line, size_t at, Unwritten missing, size_t count);
  void overlay_bytes(const Line& line, size_t at, size_t count, Word& value, Word& missing) const;

  struct UnwrittenLine {
    std::array<uint8_t, kLineBytes> bits;
    std::array<uint32_t, kLineBytes> origins;
  };
  std::vector<UnwrittenLine> unwritten_;
  std::vector<Atomic> atomics_;
};

}  // namespace pixelrace::emu
