// The emulator's arithmetic. Each operation is written once, for one thread.
#pragma once

#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

/// How the bits that no one has written pass from an operation's operands to its result.
enum class Spread : uint8_t {
  /// One such bit spoils all of the result.
  kAll,
  kNone,
  /// The operation only moves the bits of its first operand, or of its first two. The rest say where to.
  kMovesOne,
  kMovesTwo,
  kBitwise,
  kAnd,
  kOr,
  kSelect,
  /// A bit spoils those above it, through the carry.
  kSum,
  kProduct
};

struct Operation {
  Word (*one)(Word a, Word b, Word c) = nullptr;
  /// This does the same for a warp's 32 lanes in vector instructions. It is null for rare operations and old
  /// CPUs. The result may be one of the sources.
  void (*row)(Word* result, const Word* a, const Word* b, const Word* c) = nullptr;
  /// So many bytes of each operand count.
  std::array<uint8_t, 3> operand_bytes{};
  Spread spread = Spread::kAll;

  /// Gives the result's unwritten bits, from the operands and from theirs.
  Word unwritten_bits(const std::array<Word, 3>& operands, std::array<Word, 3> unwritten) const;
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
