// The emulator's arithmetic. Each operation is written once, for one thread.
#pragma once

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

struct Operation {
  Word (*one)(Word a, Word b, Word c) = nullptr;
  /// This does the same for a warp's 32 lanes in vector instructions. It is null for rare operations and old
  /// CPUs. The result may be one of the sources.
  void (*row)(Word* result, const Word* a, const Word* b, const Word* c) = nullptr;
};

/// The third operand of "compare": the outcomes that count as true.
enum Outcome : Word { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };
/// The second operand of "classify".
enum FloatClass : Word { kZero = 1, kSubnormal = 2, kNormal = 4, kInfinite = 8, kNotANumber = 16 };

/// Operations have PTX's names where there are any, such as "mul.hi". `one` is null if there is no such
/// operation.
Operation find_operation(std::string_view name, Type type);

/// Flushes a subnormal to zero, and keeps its sign.
inline float flushed(float value) {
  return std::fabs(value) < 0x1p-126F ? std::copysign(0.0F, value) : value;
}

}  // namespace pixelrace::emu
