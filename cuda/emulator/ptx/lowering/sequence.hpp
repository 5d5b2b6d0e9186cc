// Shorthand for the lowerings that make many instructions of one.
#pragma once

#include "cuda/emulator/ptx/lowering/emitter.hpp"

namespace pixelrace::emu {

class Sequence {
 protected:
  Sequence(Emitter& out, Opcode& opcode) : out_(out), op_(opcode) {}

  Slot with(std::string_view name, Slot a, Word b) { return out_.compute(name, kU64, a, out_.constant(b)); }
  Slot plus(Slot a, Slot b) { return out_.compute("add", kU64, a, b); }
  /// Gives a * b + c.
  Slot scaled(Slot a, Word b, Slot c = kZeroSlot) {
    return out_.compute("mad.lo", kU64, a, out_.constant(b), c);
  }
  Slot shifted_down(Slot a, Word bits) { return bits == 0 ? a : with("shr", a, bits); }
  Slot inserted(Slot field, Slot into, Word start, Word bits) {
    return out_.compute("bfi", kU64, field, into, out_.constant(bits << 32 | start));
  }
  Slot is(Slot a, Word outcomes, Slot b, Type type = kU32) {
    return out_.compute("compare", type, a, b, out_.constant(outcomes));
  }
  Slot read_u32(size_t operand) { return out_.compute("extend", kU32, out_.read(op_[operand])); }

  uint32_t skip_unless(Slot predicate) { return out_.branch(predicate, false); }
  void go_back_to(uint32_t start) { out_.emit({.op = Op::kBranch, .target = start}); }

  /// Gives an access of so many plain bytes. An address in shared memory has 32 bits.
  static Instruction access(Op kind, Slot address, size_t bytes, bool is_shared, Word offset = 0) {
    const auto size = static_cast<uint8_t>(bytes);
    return {.op = kind,
            .type = {Type::Kind::kBits, size},
            .alignment = size,
            .is_narrow = is_shared,
            .a = address,
            .offset = offset};
  }
  Slot load(Instruction access) {
    access.d = out_.temporary();
    return out_.emit(access).d;
  }

  Emitter& out_;
  Opcode& op_;
};

/// Returns false if the opcode is not of its kind.
bool lower_packed_integers(Emitter& out, Opcode& opcode);
void lower_matrices(Emitter& out, Opcode& opcode);
/// Takes `cp` and `mbarrier`.
void lower_asynchronous(Emitter& out, Opcode& opcode);

}  // namespace pixelrace::emu
