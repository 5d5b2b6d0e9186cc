// How a tensor core of Hopper sums products. Older cards keep a bit less.
#pragma once

#include <span>

#include "cuda/emulator/ptx/lowering/emitter.hpp"

namespace pixelrace::emu {

enum class MatrixType : uint8_t { kF16, kBF16, kTF32, kS8, kU8, kF32, kS32, kF64 };

/// Gives a register of a factor in the form that multiply_and_add() takes.
Slot unpack_factor(Emitter& out, Slot packed, MatrixType type);

struct Summation {
  MatrixType a, b, c, d;
  /// A sum of whole numbers stops at the ends of its range.
  bool saturates = false;
};

/// Gives c plus the products of the unpacked factors, with one rounding.
Slot multiply_and_add(Emitter& out, const Summation& types, std::span<const Slot> a, std::span<const Slot> b,
                      Slot c);

}  // namespace pixelrace::emu
