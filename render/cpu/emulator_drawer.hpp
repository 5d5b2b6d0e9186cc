#pragma once

#include "cuda/device/backend.hpp"
#include "cuda/emulator/warps/warp_executor.hpp"

namespace pixelrace {

/// Runs a depth test on the emulator.
class EmulatorDrawer {
 public:
  /// These list what the traced threads did in `draw` and in `draw2`.
  using LaunchTraces = std::vector<std::vector<emu::TracedAccess>>;

  /// The frame is in `memory`, and is copied there and back if that is a GPU. Returns what the kernel
  /// printed. Throws emu::KernelError.
  std::string draw(Backend& memory, const DrawFragments& draw, std::span<const uint64_t> traced = {});

  /// These are of the last draw.
  const LaunchTraces& trace() const { return traces_; }
  uint64_t thread_instructions() const { return executor_.thread_instructions; }

 private:
  emu::WarpExecutor executor_;
  emu::Device device_;
  std::vector<emu::Launch> launches_;

  LaunchTraces traces_;
};

}  // namespace pixelrace
