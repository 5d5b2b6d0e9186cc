// A schedule as a list of moves, which the search writes and the stepper reads.
#pragma once

#include <vector>

#include "cuda/base/basics.hpp"

namespace pixelrace::emu {

/// A step takes a thread through one line, or through as much of it as has one read of writable memory.
struct Move {
  enum class Kind : uint8_t { kStep, kLand, kWarpStep };
  uint32_t thread = 0;
  Kind kind = Kind::kStep;
  /// This is the number of steps or, for kLand, which of the thread's stores lands, from 1.
  uint32_t count = 1;
  /// The step's stores do not land yet.
  bool holds = false;
  /// The step's read misses this many writes. At `__activemask()`, 1 leaves the other lanes behind.
  uint8_t staleness = 0;

  bool is_plain_step() const { return kind == Kind::kStep && !holds && staleness == 0; }
  bool operator==(const Move&) const = default;
};
using Moves = std::vector<Move>;

/// Joins the move to the last one if both are plain steps of one thread.
inline void append(Moves& moves, const Move& move) {
  if (!moves.empty() && moves.back().thread == move.thread && moves.back().is_plain_step() &&
      move.is_plain_step()) {
    moves.back().count += move.count;
  } else {
    moves.push_back(move);
  }
}

}  // namespace pixelrace::emu
