#pragma once

#include <array>

#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

/// Each lane's address, as an offset into the segment that the warp accesses.
using LaneOffsets = std::array<Word, kLanes>;

/// Watches a WarpExecutor, a warp at a time. Several cores call it at once.
class WarpObserver {
 public:
  virtual ~WarpObserver() = default;

  virtual void on_access(const Instruction& access, Space space, LaneMask lanes,
                         const LaneOffsets& offsets) = 0;
  /// The lanes of a warp went different ways at a branch.
  virtual void on_divergence() = 0;
};

}  // namespace pixelrace::emu
