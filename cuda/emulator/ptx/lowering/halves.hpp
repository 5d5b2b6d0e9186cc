// What the other lowerings share with that of floats of 16 bits and fewer.
#pragma once

#include "cuda/emulator/ptx/lowering/emitter.hpp"
#include "cuda/emulator/ptx/narrow_float.hpp"

namespace pixelrace::emu {

/// A type such as f16, or f16x2, of which a register holds two.
struct NarrowType {
  NarrowFloat format;
  int count = 1;
};

/// Takes the opcode's next type, if that is a narrow one.
std::optional<NarrowType> take_narrow_type(Opcode& opcode);
/// Gives the operation of an atomic add, for f16 and bf16 and their pairs.
Operation atomic_addition(NarrowType type);
/// Returns false if the opcode has no narrow type.
bool lower_halves(Emitter& out, Opcode& opcode);

/// These two are in arithmetic.cpp. The first gives the Outcome bits of a comparison, and the second the rest
/// of a `cvt`.
Word take_outcomes(Opcode& opcode);
Slot converted(Emitter& out, Opcode& opcode, Type to, Type from, Slot value);

}  // namespace pixelrace::emu
