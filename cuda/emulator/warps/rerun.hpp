// Runs a launch once more, with no checks, on memory that the caller provides. It shows what a fault does: a
// race, by the values that another order of the threads gives, and an overrun, by all its accesses.
#pragma once

#include "cuda/base/progress.hpp"
#include "cuda/emulator/device/device.hpp"

namespace pixelrace::emu {

struct Rerun {
  /// The warps of a block take each access together, much as if a barrier stood before it. Otherwise each
  /// warp goes on until it must wait, as in the run that is checked.
  bool is_in_step = false;
  bool starts_with_the_last_block = false;
  /// Gives the bytes to use for a buffer, or null to give up.
  std::function<uint8_t*(size_t region, bool writes)> bytes_of;
  /// It hears of each access that is not allowed. Such a read gives 0, and such a write does nothing.
  std::function<void(const Instruction& access, Word address, uint64_t thread)> on_fault;
  /// It hears of the other accesses to buffers, in the blocks that are watched.
  std::function<void(const Instruction& access, uint32_t region, size_t offset, uint64_t thread)> on_access;
  std::function<bool(uint64_t block)> is_watched = [](uint64_t /*block*/) { return false; };
  std::function<bool(uint64_t block)> is_left_out = [](uint64_t /*block*/) { return false; };

  /// Returns false if it has given up, as on a block that waits for a later one.
  bool run(Device& device, const Launch& launch, const Progress& progress) const;
};

}  // namespace pixelrace::emu
