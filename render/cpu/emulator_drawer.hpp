#pragma once

#include "cuda/device/backend.hpp"
#include "cuda/emulator/warps/warp_executor.hpp"

namespace pixelrace {

/// Runs a depth test on the PTX machine.
class MachineDrawer {
 public:
  /// What the followed threads did in `draw` and in `draw2`.
  using Deeds = std::vector<std::vector<ptx::Deed>>;

  /// The frame is in `memory`, and is copied there and back if that is a GPU. Returns what the kernel
  /// printed. Throws ptx::KernelError.
  std::string draw(Backend& memory, const DrawFragments& draw, std::span<const uint64_t> followed = {});

  /// These are of the last draw.
  const Deeds& deeds() const { return deeds_; }
  uint64_t thread_instructions() const { return machine_.thread_instructions; }

 private:
  ptx::WarpMachine machine_;
  ptx::GlobalMemory global_;
  std::vector<ptx::Launch> launches_;
  std::vector<std::vector<uint8_t>> copies_;
  Deeds deeds_;
};

}  // namespace pixelrace
