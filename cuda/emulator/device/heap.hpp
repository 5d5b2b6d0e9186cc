// `malloc` and `free` in a kernel. Each block is an allocation of its own, so it gets every check.
#pragma once

#include "cuda/emulator/device/address_space.hpp"

namespace pixelrace::emu {

/// Gives 0 if the heap is full. Spans of the device's allocations are stale afterwards.
Word allocate_on_the_heap(Device& device, const Launch& launch, const Instruction& in, uint64_t thread,
                          Word bytes);
/// Throws KernelError unless the address is null, or that of a live block.
void free_on_the_heap(Device& device, const Launch& launch, const Instruction& in, uint64_t thread,
                      Word address);

}  // namespace pixelrace::emu
