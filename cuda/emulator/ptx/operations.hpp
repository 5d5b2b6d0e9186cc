// The machine's arithmetic. Each operation is written once, for one thread.
#pragma once

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

struct Operation {
  Word (*one)(Word a, Word b, Word c) = nullptr;
  /// The same for the 32 lanes of a warp, in vector instructions. Null for rare operations and old CPUs.
  /// The result may be one of the sources.
  void (*row)(Word* result, const Word* a, const Word* b, const Word* c) = nullptr;
};

/// The third operand of "compare": the outcomes that count as true.
enum Outcome : Word { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
/// The second operand of "classify".
enum FloatClass : Word { kZero = 1, kSubnormal = 2, kNormal = 4, kInfinite = 8, kNotANumber = 16 };

/// By PTX's name where it has one, as in "mul.hi". `one` is null if there is none.
Operation find_operation(std::string_view name, Type type);

/// Zero for a subnormal, with its sign.
inline float flushed(float value) {
  return std::fabs(value) < 0x1p-126F ? std::copysign(0.0F, value) : value;
}

}  // namespace pixelrace::emu
