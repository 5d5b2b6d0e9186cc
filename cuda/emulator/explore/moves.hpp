// A schedule as a list of moves, which the search writes and the stepper reads.
#pragma once

#include <string>
#include <vector>

#include "cuda/base/basics.hpp"

namespace pixelrace::emu {

/// A step takes a thread through one line, or through as much of it as has one read of writable memory.
struct Move {
  enum class Kind : uint8_t { kStep, kLand, kWarpStep };
  uint32_t thread = 0;
  Kind kind = Kind::kStep;
  /// How many steps; or which of the thread's stores lands, from 1.
  uint32_t count = 1;
  /// The step's stores do not land yet.
  bool holds = false;
  /// How many writes its read misses. At `__activemask()`, 1 leaves the other lanes behind.
  uint8_t staleness = 0;

  bool is_plain_step() const { return kind == Kind::kStep && !holds && staleness == 0; }
  bool operator==(const Move&) const = default;
};
using Moves = std::vector<Move>;

/// Joins it to the last one if it can.
void append(Moves& moves, const Move& move);

/// As in "1x3,0h,0d1,2s1,0w": three steps of thread 1; one of thread 0, with its stores held; its first store
/// is delivered; a step of thread 2 whose read is stale by one write; a step of thread 0's warp.
std::string to_text(const Moves& moves);
/// These throw UsageError.
Moves parse_moves(std::string_view text);
std::vector<uint32_t> parse_threads(std::string_view text);

}  // namespace pixelrace::emu
